package dev.stet.recipe;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What placeholders stand for in one item.
 *
 * @param params the job's params, and what {@code rows}, {@code match}, {@code group} and {@code
 *     each} add
 * @param in the input's absolute path; empty for a group or a batch
 * @param out the output's absolute path; empty for a job without one. For a batch it is the folder,
 *     with a slash.
 * @param members the absolute paths of a group's members or a batch's inputs; else empty
 */
public record Values(
    Map<String, String> params, String path, String in, String out, List<String> members)
    implements UnaryOperator<String> {
  public Values(Map<String, String> params, String path, String in, String out) {
    this(params, path, in, out, List.of());
  }

  /** The same with only the first members, for a message. */
  Values abridged() {
    return members.size() <= 20
        ? this
        : new Values(
            params,
            path,
            in,
            out,
            Stream.concat(members.stream().limit(20), Stream.of("...")).toList());
  }

  /** For a line that belongs to no item. */
  public static Values of(Map<String, String> params) {
    return new Values(params, "", "", "");
  }

  @Override
  public String apply(String placeholder) {
    // A column may have the name of a part of the path, and is then what the user means.
    if (params.containsKey(placeholder) && Template.NAME_PARTS.contains(placeholder)) {
      return params.get(placeholder);
    }
    return switch (placeholder) {
      case "in" -> in;
      case "out" -> out;
      case "outdir" -> Names.folder(out);
      case "path" -> path;
      case "dir" -> path.contains("/") ? Names.folder(path) : ".";
      case "name" -> Names.name(path);
      case "stem" -> Names.stem(path);
      case "ext" -> Names.extension(path);
      default -> requireNonNull(params.get(placeholder));
    };
  }
}
