package dev.stet.execute;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Access;
import dev.stet.dependency.Coverage;
import dev.stet.dependency.Trace;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import dev.stet.store.Formats;
import dev.stet.store.Input;
import dev.stet.store.Output;
import dev.stet.store.Reading;
import dev.stet.store.Source;
import dev.stet.store.Staging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether an input that changed while its command ran was rewritten by that command. A second
 * try would then rewrite it again, as it would shrink a picture twice.
 *
 * <p>A trace mostly shows who wrote. Otherwise the command is run on a copy of the input, to see
 * whether the copy changes.
 */
final class Rewrites {
  /** Runs the command on these paths in the place of the input, and discards its result. */
  @FunctionalInterface
  interface Rehearsal {
    void run(List<Path> inputs) throws IOException, InterruptedException;
  }

  private final Source source;
  private final Staging staging;
  private final boolean getsInput;
  private final Rehearsal rehearsal;
  private final Fingerprinter fingerprinter = new Fingerprinter(Volume.SHARE, _ -> {});

  /** {@code getsInput} says that the command is known to use the path that it is given. */
  Rewrites(Source source, Staging staging, boolean getsInput, Rehearsal rehearsal) {
    this.source = source;
    this.staging = staging;
    this.getsInput = getsInput;
    this.rehearsal = rehearsal;
  }

  /**
   * Returns the content on which the command must not run again, or null if it did not rewrite its
   * input.
   *
   * @param input as it was stamped before the command, when it was also read as {@code before}
   */
  @Nullable Digest find(Input input, Reading before, Trace trace)
      throws IOException, InterruptedException {
    Input now = source.lookAgain(input);
    Set<Access.Use> uses = usesOf(input, trace);
    boolean wrote = uses.stream().anyMatch(Access.Use::writes);
    if (now.problem() != null) {
      // An earlier step will make its altered output again, with the content that it had.
      return wrote && source.hasExactStamps() ? before.whole() : null;
    }
    Reading after = source.read(now, null);
    boolean onlyRead =
        trace.coverage() == Coverage.FULL
            && !uses.isEmpty()
            && uses.stream().allMatch(Access.Use::onlyReads);
    if (after.sameContent(before) || onlyRead) {
      return null;
    }
    if (wrote) {
      return after.whole();
    }
    if (!mayBeRewritten(input, now)) {
      return null;
    }

    boolean rewroteCopy = rewritesCopy(input, now);
    Input last = source.lookAgain(now);
    if (last.problem() != null) {
      return null;
    }
    Reading left = source.read(last, null);
    // A command that finds its input by itself, as with data/{path}, never sees the copy.
    return rewroteCopy || (!getsInput && !left.sameContent(after)) ? left.whole() : null;
  }

  /** The paths of an input's files that no reader changes. */
  private static Set<String> filesOf(Input input) {
    Set<String> all = stampsOf(input).keySet();
    return all.stream()
        .filter(path -> !Formats.mayChangeWhenRead(path, all))
        .collect(Collectors.toSet());
  }

  /** A sidecar that has only come is no rewriting. A coarse clock may hide which file changed. */
  private static boolean mayBeRewritten(Input was, Input now) {
    Map<String, Stamp> before = stampsOf(was);
    Map<String, Stamp> after = stampsOf(now);
    boolean stampsTell = !now.stamp().sameStat(was.stamp());
    return filesOf(was).stream()
        .anyMatch(path -> !stampsTell || !Objects.equals(before.get(path), after.get(path)));
  }

  private static Map<String, Stamp> stampsOf(Input input) {
    Map<String, Stamp> stamps = new HashMap<>();
    for (Input each : input.inputs()) {
      for (Input.Member member : each.allMembers()) {
        if (member.kind() != Reading.Part.Kind.EMPTY_FOLDER) {
          stamps.put(Names.normalize(each.pathOf(member)), member.stamp().withRunBit(false));
        }
      }
    }
    return stamps;
  }

  private Set<Access.Use> usesOf(Input input, Trace trace) throws IOException {
    Set<String> files = new HashSet<>();
    for (String path : filesOf(input)) {
      // A call that replaces a link acts on the link itself.
      Path file = source.locate(path);
      files.add(RealPaths.nameOf(file));
      files.add(
          Names.whole(RealPaths.of(requireNonNull(file.getParent())).resolve(file.getFileName())));
    }
    Set<Access.Use> uses = EnumSet.noneOf(Access.Use.class);
    for (Access access : trace.accesses()) {
      if (access.before() != null && access.before().isFile() && files.contains(access.real())) {
        uses.add(access.use());
      }
    }
    return uses;
  }

  /** Of a group, only the members that changed are copied, if their stamps tell which those are. */
  private boolean rewritesCopy(Input was, Input now) throws IOException, InterruptedException {
    List<Input> members = now.inputs();
    List<Input> earlier = was.inputs();
    boolean stampsTell = !now.stamp().sameStat(was.stamp());
    Path folder = staging.reserve();
    try {
      List<Path> inputs = new ArrayList<>();
      Map<Path, Output> copies = new HashMap<>();
      for (int i = 0; i < members.size(); i++) {
        Input member = members.get(i);
        if (stampsTell && member.stamp().sameStat(earlier.get(i).stamp())) {
          inputs.add(source.locate(member.path()));
        } else {
          copy(member, folder, copies);
          inputs.add(Names.resolve(folder, member.path()));
        }
      }
      rehearsal.run(inputs);
      for (Map.Entry<Path, Output> copy : copies.entrySet()) {
        if (!Files.exists(copy.getKey()) || !read(copy.getKey()).equals(copy.getValue())) {
          return true;
        }
      }
      return false;
    } finally {
      Staging.discard(folder);
    }
  }

  /** Adds the copies that a reader would leave as they are to {@code watched}. */
  private void copy(Input input, Path folder, Map<Path, Output> watched) throws IOException {
    Set<String> unwritten = filesOf(input);
    for (String path : stampsOf(input).keySet()) {
      if (!Names.isWithin(path, "..")) {
        Path original = source.locate(path);
        Path copy = Names.resolve(folder, path);
        Files.createDirectories(requireNonNull(copy.getParent()));
        Files.copy(original, copy, REPLACE_EXISTING);
        Files.setLastModifiedTime(copy, Files.getLastModifiedTime(original));
        if (unwritten.contains(path)) {
          watched.put(copy, read(copy));
        }
      }
    }
  }

  private Output read(Path file) throws IOException {
    return Output.read("", file, Stat.of(file), fingerprinter);
  }
}
