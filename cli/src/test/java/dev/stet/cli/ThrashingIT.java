package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Real programs read hundreds of files. None of that may cause work or trials on a quiet night. */
class ThrashingIT extends InProject {
  private static final String CRON = "env -i HOME=$PWD/home PATH=/usr/bin:/bin " + LAUNCHER;
  private static final String LOGIN =
      "env -i HOME=$PWD/home PATH=$PWD/home/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=de_DE.UTF-8 TERM=xterm EDITOR=vi "
          + LAUNCHER;
  private static final String LAYER = "ogr2ogr -a_srs EPSG:4326 data/a.%s points.csv";

  /**
   * Each has the program, a line that makes an input, the job's line, and the output's extension.
   */
  static List<Arguments> jobs() {
    return List.of(
        Arguments.of(
            "/usr/bin/python3",
            LAYER.formatted("gpkg")
                + "; echo 'import sys, geopandas; geopandas.read_file(sys.argv[1]).to_file(sys.argv[2])' > main.py",
            "python3 main.py {in} {out}",
            "gpkg"),
        Arguments.of(
            "ogr2ogr", LAYER.formatted("fgb"), "ogr2ogr -t_srs EPSG:3857 {out} {in}", "gpkg"),
        Arguments.of(
            "ffmpeg",
            "ffmpeg -v error -f lavfi -i testsrc=d=1:s=64x48 data/a.avi",
            "ffmpeg -v error -i {in} -vf drawtext=text=a {out}",
            "mp4"),
        Arguments.of(
            "Rscript",
            "cp points.csv data; echo 'a <- commandArgs(TRUE); write.csv(read.csv(a[1]), a[2])' > main.R",
            "Rscript main.R {in} {out}",
            "csv"),
        Arguments.of(
            "pdflatex",
            "printf %s '\\documentclass{article}\\begin{document}a\\end{document}' > data/a.tex",
            "SOURCE_DATE_EPOCH=1 pdflatex -output-directory={outdir} {in}; rm {outdir}/*.log",
            "pdf"),
        Arguments.of(
            "samtools",
            "printf '>c\\nACGT\\n' > g.fa; printf '@SQ\\tSN:c\\tLN:4\\nr\\t0\\tc\\t1\\t9\\t4M\\t*\\t0\\t0\\tACGT\\tIIII\\n' > data/a.sam",
            "samtools sort {in} | samtools view -C -T ./*.fa -o {out} -",
            "cram"),
        Arguments.of(
            "sh",
            "cp points.csv data; echo 'void main() { IO.print(1); }' > Main.java",
            System.getProperty("java.home") + "/bin/java Main.java > {out}",
            "txt"));
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("jobs")
  void aSecondRunDoesNothingAndANightlyLogCostsOneTrialAtMost(
      String program, String input, String line, String extension) throws Exception {
    Outside.need(program);
    Outside.need("ogr2ogr");
    write("points.csv", "WKT,name\nPOINT (1 2),a\n");
    write(
        "stet.toml",
        "src = 'data'\nout = 'output'\nout-name = '{stem}.%s'\nshell = '%s'\n"
            .formatted(extension, line));
    ok("mkdir home; " + input);
    ok(LOGIN + " apply --json").counts("processed", 1);
    assertThat(ok(CRON + " apply --json").counts("todo", 0).counts("tried", 0).err()).isEmpty();
    ok("echo > 1.log; " + CRON + " apply --json").counts("todo", 0);
    ok("echo >> 1.log; echo > 2.log; " + LOGIN + " apply --json")
        .counts("todo", 0)
        .counts("tried", 0);
  }
}
