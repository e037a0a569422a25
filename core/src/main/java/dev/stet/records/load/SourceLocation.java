package dev.stet.records.load;

import java.nio.file.Path;
import java.util.List;

/** What a job reads: files, or a database. */
public sealed interface SourceLocation permits SourceFiles, SourceQuery {
  /** The local files and folders that it is read from. There are none for a server or a bucket. */
  List<Path> files();
}
