package dev.stet.job;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Finds the command, flag, key, value, step or placeholder that an unknown word may stand for. */
public final class Spelling {
  private static final int SHORTEST_COMPARED = 3;
  private static final int LONGEST_COMPARED = 64;

  /** A word of this length may have two typos. A shorter one would then be another word. */
  private static final int LONG_WORD = 8;

  /**
   * Each line has one of stet's words, and then what make, Snakemake, DVC, git, parallel and SQL
   * call the same thing.
   */
  private static final String SYNONYMS =
      """
      plan: status diff dry-run dryrun preview list ls
      apply: run build repro make exec execute start update sync
      report: history summary stats
      why: explain blame
      lineage: provenance
      verify: check fsck validate
      try: test
      adopt: touch commit
      clean: gc prune
      rollback: undo revert reset restore
      init: new create
      plan-graph: dag
      graph: dag rulegraph
      file: makefile snakefile
      dry-run: just-print recon dry
      force: forceall forcerun always-make
      quiet: silent
      step: stage rule target until
      steps: stages stage rules rule targets tasks
      cpus: threads cores
      jobs: threads cores parallel workers max-procs processes concurrency
      memory: mem mem-mb ram memfree
      src: input inputs source sources in indir input-dir
      out: output outputs outs outdir output-dir dest destination target results
      include: glob pattern files filter
      exclude: ignore
      command: cmd run script exec
      depends: deps dependencies prerequisites
      needs: depends-on requires
      params: config vars variables
      param: config var define
      each: foreach matrix expand
      env: environment envvars
      retries: restart-times retry attempts
      temporary: temp intermediate
      always: phony always-changed
      runner: executor cluster
      on-failure: keep-going halt
      in: input inputs src source file deps
      name: basename filename
      dir: dirname folder parent
      ext: suffix extension
      hash: content checksum md5 sha256
      mtime: timestamp time
      delete: remove prune
      merge: upsert
      key: primary-key unique-key
      separator: delimiter sep
      text: string str varchar
      """;

  private Spelling() {}

  /**
   * Returns a question that names the known words which {@code typed} may stand for, with a space
   * before it. It is empty if none is close. Case and punctuation do not count, so the words may be
   * spelled as {@code --flag} or as <code>{placeholder}</code>.
   */
  public static String suggest(String typed, Collection<String> known) {
    String word = plain(typed.substring(0, Math.min(typed.length(), LONGEST_COMPARED)));
    List<String> synonyms = new ArrayList<>();
    for (String line : SYNONYMS.lines().toList()) {
      List<String> words = List.of(line.split(":? "));
      if (words.contains(word)) {
        known.stream().filter(each -> plain(each).equals(words.getFirst())).forEach(synonyms::add);
      }
    }
    if (!synonyms.isEmpty()) {
      return ask(synonyms.stream().distinct().toList());
    }
    return ask(
        known.stream()
            .filter(each -> isTypo(word, plain(each)) || isPart(word, plain(each)))
            .sorted(Comparator.comparingInt(each -> edits(word, plain(each))))
            .limit(1)
            .toList());
  }

  /** Returns a question that names these words, with a space before it, or "" for none. */
  public static String ask(List<String> words) {
    return words.isEmpty() ? "" : " Did you mean " + String.join(" or ", words) + "?";
  }

  /** Puts a word in lower case, with one dash between its parts and none around them. */
  private static String plain(String word) {
    return word.toLowerCase(Locale.ROOT)
        .replaceAll("[\\p{Punct} ]+", " ")
        .strip()
        .replace(' ', '-');
  }

  private static boolean isTypo(String word, String candidate) {
    int length = Math.max(word.length(), candidate.length());
    return edits(word, candidate) <= (length < SHORTEST_COMPARED ? 0 : length < LONG_WORD ? 1 : 2);
  }

  /** Such as "roll" for rollback, "delete" for on-delete, or "max-retries" for retries. */
  private static boolean isPart(String word, String candidate) {
    return Math.min(word.length(), candidate.length()) >= SHORTEST_COMPARED
        && (("-" + candidate).contains("-" + word) || ("-" + word).endsWith("-" + candidate));
  }

  /** Counts insertions, deletions, replacements and swaps of neighbours. */
  private static int edits(String a, String b) {
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(replace, 1 + Math.min(cost[i - 1][j], cost[i][j - 1]));
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}
