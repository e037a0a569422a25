package dev.stet.laws;

import dev.stet.JobBuilder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Tuple;

/**
 * One step of a random pipeline, and what a full rebuild makes of its inputs.
 *
 * @param from the steps whose outputs it takes; empty for the source
 * @param needs a step whose total it reads by name, or the empty string
 * @param declaresNeeds whether the job says so, and does not leave stet to learn it
 */
record ModelStep(String name, Kind kind, List<String> from, String needs, boolean declaresNeeds) {
  static final String TOTAL = "all/sum";

  enum Kind {
    COPY,
    /** Keeps only the length, so that many edits give the same output. */
    LENGTH,
    /** Makes one file for each 1 in the text, and so sometimes none. */
    SPLIT,
    /** Makes a folder with one file, and one more for each 1 in the text. */
    UNPACK,
    /** Makes two items of each input. */
    EACH,
    BY_FOLDER,
    ALL
  }

  /** Chains, forks and diamonds of two to four steps. */
  static Arbitrary<List<ModelStep>> graphs() {
    Arbitrary<Tuple.Tuple3<Kind, Integer, Integer>> choice =
        Combinators.combine(
                Arbitraries.of(Kind.class),
                Arbitraries.integers().between(0, 7),
                Arbitraries.integers().between(0, 7))
            .as(Tuple::of);
    return Cases.evenly(choice, 2, 4)
        .map(
            choices -> {
              List<ModelStep> steps = new ArrayList<>();
              for (Tuple.Tuple3<Kind, Integer, Integer> one : choices) {
                List<String> from =
                    IntStream.range(0, steps.size())
                        .filter(i -> (~one.get2() >> i & 1) == 1)
                        .mapToObj(i -> "s" + i)
                        .toList();
                int needed = one.get3() % 4;
                String needs =
                    needed < steps.size() && steps.get(needed).kind == Kind.ALL ? "s" + needed : "";
                steps.add(
                    new ModelStep("s" + steps.size(), one.get1(), from, needs, one.get3() < 4));
              }
              return steps;
            });
  }

  boolean isGrouped() {
    return kind == Kind.BY_FOLDER || kind == Kind.ALL;
  }

  void shape(JobBuilder job) {
    switch (kind) {
      case SPLIT -> job.optionalOutput(true);
      case EACH -> job.each("k", "x", "y").outName("{path}-{k}");
      case BY_FOLDER -> job.group("{dir}/sum");
      case ALL -> job.group(TOTAL);
      case COPY, LENGTH, UNPACK -> {}
    }
  }

  /** The members of each item, by the name of the item's main output. */
  SortedMap<String, SortedMap<String, String>> items(Map<String, String> inputs) {
    SortedMap<String, SortedMap<String, String>> items = new TreeMap<>();
    inputs.forEach(
        (path, text) -> {
          List<String> outputs =
              switch (kind) {
                case EACH -> List.of(path + "-x", path + "-y");
                case BY_FOLDER -> List.of(path.substring(0, path.lastIndexOf('/')) + "/sum");
                case ALL -> List.of(TOTAL);
                case COPY, LENGTH, SPLIT, UNPACK -> List.of(path);
              };
          outputs.forEach(
              output -> items.computeIfAbsent(output, _ -> new TreeMap<>()).put(path, text));
        });
    return items;
  }

  /**
   * The files of one item, by what follows its main output's name. {@code rest} is all else that it
   * uses.
   */
  Map<String, String> make(Collection<String> members, String rest) {
    String text = String.join("+", members);
    Map<String, String> files = new TreeMap<>();
    long ones = Math.min(3, text.chars().filter(c -> c == '1').count());
    long count = kind == Kind.SPLIT ? ones : kind == Kind.UNPACK ? ones + 1 : 1;
    for (int i = 0; i < count; i++) {
      String suffix = kind == Kind.UNPACK ? "/" + i : i == 0 ? "" : "." + name + i;
      files.put(suffix, (kind == Kind.LENGTH ? text.length() : text) + rest);
    }
    return files;
  }
}
