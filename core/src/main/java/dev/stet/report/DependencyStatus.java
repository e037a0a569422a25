package dev.stet.report;

/**
 * One thing besides its input that an item's result came from.
 *
 * @param path relative to the job's folder if the file is there, and else absolute
 * @param system whether it belongs to the operating system
 * @param changed whether it is no longer as the item found it
 */
public record DependencyStatus(String path, Aspect aspect, boolean system, boolean changed) {
  /** What about the path the result depends on. */
  public enum Aspect {
    /** The file's content. */
    CONTENT,
    /** That there is no such file. */
    ABSENCE,
    /** That it is a folder. */
    FOLDER,
    /** Where the links in the path lead. */
    LINK,
    /** The names in the folder. */
    NAMES,
    /** Which sidecars the file has. */
    SIDECARS,
    /** The value of the variable with this name. */
    VARIABLE,
    /** Which file PATH gives for the program with this name. */
    PROGRAM,
    /** Where the folder is, since an output holds its path. */
    PLACE
  }
}
