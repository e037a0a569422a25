package dev.stet.store;

/** One result of a walk. A walk yields them in the order of their keys. */
public sealed interface Found permits Input, UnreadableFolder, FolderWalk.Subfolder {
  /** The path, with a slash after that of a folder, so that all under it follows directly. */
  String key();
}
