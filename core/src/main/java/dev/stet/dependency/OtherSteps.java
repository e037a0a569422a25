package dev.stet.dependency;

import dev.stet.store.TemporaryOutputs;
import dev.stet.store.Upstream;
import org.jspecify.annotations.Nullable;

/** What a step's dependencies need to know of the outputs of other steps. Paths are absolute. */
public interface OtherSteps extends TemporaryOutputs {
  /** For a job that is no step of a pipeline. */
  OtherSteps NONE = new OtherSteps() {};

  /** Which files a question is about. */
  enum Extent {
    /** The file at the path, which exists. */
    FILE,
    /** All that is or may come to be at the path and below it. */
    TREE,
    /** No file. The question only tells that the asker goes by the step that has this path. */
    NOTHING
  }

  /** Files that a result rests on. */
  record Use(String path, Extent extent) {}

  /**
   * The work of another step that has yet to write these files, or has written them after this
   * value of {@link System#nanoTime}. It is null if there is none.
   */
  default @Nullable Upstream writerOf(String path, Extent extent, long since) {
    return null;
  }

  /** Whether a step whose outputs this one uses was at work after this {@link System#nanoTime}. */
  default boolean wereAtWorkAfter(long time) {
    return false;
  }

  /**
   * The temporary item that has one of these files, if that was not on disk at all times since this
   * value of {@link System#nanoTime}. It is null if there is none.
   */
  default @Nullable Upstream lacked(String path, Extent extent, long since) {
    return null;
  }

  /** Has a temporary output stay on disk. Any other path is passed over. */
  default void keepOnDisk(String path) {}

  /** Whether a file is an output whose input is gone. */
  default boolean isKept(String path) {
    return false;
  }
}
