package dev.stet.settings;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules by which a step takes keys from the top of its file, and from overrides. */
final class StepKeys {
  /** These are for the file as a whole, so a step does not take them from the top. */
  private static final Set<String> OF_FILE = Set.of("state", "jobs");

  private static final Map<String, String> EITHER_OR =
      Map.of("command", "shell", "shell", "command", "src", "from", "from", "src");

  private StepKeys() {}

  static Map<String, WrittenValue> merge(
      Map<String, WrittenValue> top, TomlSettings file, TomlSettings step) {
    Map<String, WrittenValue> merged = new LinkedHashMap<>();
    top.forEach(
        (key, value) -> {
          boolean replaced = step.values.containsKey(EITHER_OR.getOrDefault(key, ""));
          boolean fits =
              step.hasRecords
                  ? key.equals("on-failure") || key.equals("max-time")
                  : !key.equals("only") || !step.values.containsKey("from");
          if (fits && !OF_FILE.contains(key) && !replaced) {
            merged.put(key, value);
          }
        });
    step.values.forEach(
        (key, value) ->
            merged.merge(key, value, (above, own) -> over(above, own, file.values.get(key))));

    return merged;
  }

  /** A table keeps the names that it has at the top. A flag comes last. */
  private static WrittenValue over(
      WrittenValue top, WrittenValue own, @Nullable WrittenValue inFile) {
    if (own.setting().type().shape() != SettingType.Shape.TABLE) {
      return top.isOverride() ? top : own;
    }
    List<String> texts = new ArrayList<>(top.texts());
    texts.addAll(inFile == null ? 0 : inFile.texts().size(), own.texts());
    return own.withTexts(texts);
  }
}
