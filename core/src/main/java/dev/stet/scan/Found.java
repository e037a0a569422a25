package dev.stet.scan;

/** What a walk yields, in the order of {@link #key}. */
public sealed interface Found permits Input, Blind, Subfolder {
  /** The path, with a slash after that of a folder, so that all under it follows directly. */
  String key();
}
