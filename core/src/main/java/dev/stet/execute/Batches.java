package dev.stet.execute;

import dev.stet.files.Names;
import dev.stet.plan.DueItem;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Templates;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Chooses the items that share a command. It deals a queue out in rounds of one batch for each
 * lane, so that every lane has work and the long items are spread.
 */
public final class Batches {
  /**
   * This is about what xargs allows itself. A batch that is still too long fails, and is halved.
   */
  private static final int MOST_BYTES_OF_INPUTS = 120 << 10;

  /** An argument also takes a pointer and a NUL. */
  private static final int BYTES_AROUND_A_PATH = 9;

  /** A guess at the folders between scratch or the job and an input from a bucket or a step. */
  private static final int BYTES_OF_FURTHER_FOLDERS = 100;

  /** A search for a batch ends after so many items that do not fit, so its cost has a bound. */
  private static final int MOST_PASSED_OVER = 2000;

  private final int most;
  private final Destination destination;

  /**
   * What an input takes of the command line besides its own path, or 0 if it is not named there.
   */
  private final int bytesForEach;

  private int leftInRound;
  private int leftInQueue;
  private boolean warned;

  public Batches(Settings job, Templates templates, Destination destination) {
    this.destination = destination;
    most = Math.min(templates.batchSize(), ItemAttempt.LARGEST_BATCH);
    Invocation command = templates.command();
    if (most == 1 || command == null || !command.namesInput()) {
      bytesForEach = 0;
    } else if (job.readsFolder()) {
      bytesForEach = lengthOf(Names.whole(job.src())) + BYTES_AROUND_A_PATH;
    } else {
      bytesForEach =
          Math.max(lengthOf(Names.whole(job.scratch())), lengthOf(Names.whole(job.directory())))
              + BYTES_OF_FURTHER_FOLDERS;
    }
  }

  /**
   * Moves the next batch to the start of a queue, and returns its size, which is at least one.
   *
   * @param lanes how many commands can run at once
   */
  synchronized int next(List<DueItem> queue, int lanes) {
    if (most == 1) {
      return 1;
    }
    // A queue that has grown or shrunk since the last batch starts a new round.
    leftInRound = leftInRound > 0 && queue.size() == leftInQueue ? leftInRound : lanes;
    int size = Math.min(most, Math.ceilDiv(queue.size(), leftInRound));

    Choice batch = new Choice(queue);
    for (int i = 0; i < size && (long) i * leftInRound < queue.size(); i++) {
      batch.offer(i * leftInRound);
    }
    int end = Math.min(queue.size(), size + MOST_PASSED_OVER);
    for (int i = 0; i < end && batch.count < size; i++) {
      batch.offer(i);
    }
    batch.moveToStart();

    leftInRound--;
    leftInQueue = queue.size() - batch.count;
    return batch.count;
  }

  /** Returns true once, so that a run says only once why its batches are halved. */
  synchronized boolean isFirstWarning() {
    boolean first = !warned;
    warned = true;
    return first;
  }

  private static int lengthOf(String path) {
    return Names.bytes(path).length;
  }

  /** A batch that is being filled. It always takes the first item of the queue. */
  private final class Choice {
    private final List<DueItem> queue;
    private final String variant;
    private final String extension;
    private final BitSet taken = new BitSet();
    private final Set<String> stems = new HashSet<>();
    private final Set<String> possibleStems = new HashSet<>();
    private final Set<String> stemsOfInputs = new HashSet<>();
    private int count;
    private long bytes;

    Choice(List<DueItem> queue) {
      this.queue = queue;
      variant = ItemKey.variant(queue.getFirst().key());
      extension = Names.extension(queue.getFirst().input().path());
    }

    /**
     * The command gets the values of {@code each}, so all items must have the same. They also have
     * one extension, since only then do counts of opens show who reads whom.
     */
    void offer(int place) {
      DueItem item = queue.get(place);
      String path = item.input().path();
      int more = bytesForEach == 0 ? 0 : bytesForEach + lengthOf(path);
      if (!taken.get(place)
          && (count == 0 || bytes + more <= MOST_BYTES_OF_INPUTS)
          && ItemKey.variant(item.key()).equals(variant)
          && Names.extension(path).equalsIgnoreCase(extension)
          && (!destination.hasOutputs() || claimNames(path, destination.mainOutput(item.key())))) {
        taken.set(place);
        count++;
        bytes += more;
      }
    }

    /**
     * Returns false if a file of this item could have the name of another's. Programs name further
     * files after the stem, as a.dbf for a.shp and a-1.png for a.png. They may also go by the name
     * of the input, whatever out-name says.
     */
    private boolean claimNames(String input, String main) {
      String stem = BatchOutputs.stemOf(main);
      String ofInput = BatchOutputs.stemOf(input);
      List<String> possible = BatchOutputs.possibleStemsOf(Names.name(main));
      if (possibleStems.contains(stem)
          || stemsOfInputs.contains(stem)
          || stems.contains(ofInput)
          || !Collections.disjoint(stems, possible)) {
        return false;
      }
      stems.add(stem);
      stemsOfInputs.add(ofInput);
      possibleStems.addAll(possible);
      return true;
    }

    /** The other items keep their order. */
    void moveToStart() {
      List<DueItem> ordered = new ArrayList<>();
      taken.stream().forEach(place -> ordered.add(queue.get(place)));
      for (int i = taken.nextClearBit(0); i < taken.length(); i = taken.nextClearBit(i + 1)) {
        ordered.add(queue.get(i));
      }
      Collections.copy(queue, ordered);
    }
  }
}
