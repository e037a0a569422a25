package dev.stet.settings;

import java.util.List;

/** One row of a {@link SettingTable}. Only the table that declares a row may change it. */
public final class Setting<T> {
  private final String name;
  private final SettingType<T> type;
  private final T defaultValue;
  private String help = "";
  private String storedName;
  private List<String> flags;
  private boolean inRecipe;
  private boolean keptAtDefault;
  private boolean onNodes = true;
  private boolean inFiles = true;

  Setting(String name, SettingType<T> type, T defaultValue) {
    this.name = name;
    this.type = type;
    this.defaultValue = defaultValue;
    storedName = name;
    flags = List.of("--".concat(name));
  }

  /** A setting that only Java code can set. It is in no table. */
  static <T> Setting<T> internal(String name, T defaultValue) {
    return new Setting<>(name, SettingType.withoutText(), defaultValue);
  }

  /** Sets what help, man pages and a new job file say of the key. */
  Setting<T> help(String sentences) {
    help = sentences;
    return this;
  }

  /**
   * Puts the value into the recipe, under the key's name. The default is left out, so that a new
   * key changes no job's recipe.
   */
  Setting<T> inRecipe() {
    inRecipe = true;
    return this;
  }

  /** Makes a value count as given even if it equals the default, which differs between machines. */
  Setting<T> keptAtDefault() {
    keptAtDefault = true;
    return this;
  }

  /** Keeps the value out of the copy of the job that Slurm nodes get. It bears on no one item. */
  Setting<T> notOnNodes() {
    onNodes = false;
    return this;
  }

  /** Marks a setting that holds for one run. A job file cannot have it, but an override can. */
  Setting<T> notInFiles() {
    inFiles = false;
    return this;
  }

  /** Replaces the usual flag, {@code --NAME}. The long spelling comes first. */
  Setting<T> withFlags(String... spellings) {
    flags = List.of(spellings);
    return this;
  }

  /** Makes this key one way to write another setting. */
  Setting<T> storedIn(Setting<T> other) {
    storedName = other.name;
    return this;
  }

  /** The key, as a job file spells it. */
  public String name() {
    return name;
  }

  public SettingType<T> type() {
    return type;
  }

  public T defaultValue() {
    return defaultValue;
  }

  public boolean isOnNodes() {
    return onNodes;
  }

  String help() {
    return help;
  }

  String storedName() {
    return storedName;
  }

  List<String> flags() {
    return flags;
  }

  boolean isInRecipe() {
    return inRecipe;
  }

  boolean isInFiles() {
    return inFiles;
  }

  boolean isKeptAtDefault() {
    return keptAtDefault;
  }
}
