package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs fixtures/variants, whose items are the rows of two sheets. */
class VariantsExampleIT extends InExample {
  private static final String[] EVERYTHING = {
    "processed bwa-index",
    "processed faidx",
    "processed map: p1-normal",
    "processed map: p1-tumour",
    "processed map: p2-normal",
    "processed map: p2-tumour",
    "processed bam-index: p1-normal.bam",
    "processed bam-index: p1-tumour.bam",
    "processed bam-index: p2-normal.bam",
    "processed bam-index: p2-tumour.bam",
    "processed call: p1",
    "processed call: p2"
  };

  VariantsExampleIT() {
    super("variants", "output", "genome.fa.*");
  }

  @BeforeEach
  void runTheJobOnce() throws Exception {
    Outside.need("bwa");
    Outside.need("samtools");
    Outside.need("bcftools");
    assertApplyDoes(EVERYTHING);
  }

  @Test
  void eachPairGetsTheVariantsThatOnlyItsTumourHas() throws Exception {
    assertThat(positions("p1")).containsExactly("200");
    assertThat(positions("p2")).containsExactly("250", "300");
    assertApplyDoes();
  }

  @Test
  void sortingASheetOrEditingAnUnusedColumnRedoesNothing() throws Exception {
    ok("cd job; { head -n 1 samples.tsv; tail -n +2 samples.tsv | sort -r; } > sorted");
    ok("mv job/sorted job/samples.tsv");
    assertApplyDoes();
    replace("job/samples.tsv", "blood", "saliva");
    assertApplyDoes();
  }

  @Test
  void anEditOfACellOrOfReadsRedoesOneSampleAndItsPair() throws Exception {
    // No read of 50 bases scores 51, so this minimum leaves every read unmapped.
    replace("job/samples.tsv", "p1-tumour.fq\t30", "p1-tumour.fq\t51");
    assertApplyDoes(
        "processed map: p1-tumour", "processed bam-index: p1-tumour.bam", "processed call: p1");
    assertThat(positions("p1")).isEmpty();
    assertSameAsAFullRebuild();

    ok("cp job/reads/p2-relapse.fq job/reads/p2-tumour.fq");
    assertApplyDoes(
        "processed map: p2-tumour", "processed bam-index: p2-tumour.bam", "processed call: p2");
    assertThat(positions("p2")).containsExactly("80", "250", "300");
    assertSameAsAFullRebuild();
    assertApplyDoes();
  }

  @Test
  void addedAndRemovedRowsLeaveTheOtherRowsAlone() throws Exception {
    ok("printf 'p2-relapse\\treads/p2-relapse.fq\\t30\\tbiopsy\\n' >> job/samples.tsv");
    ok("printf 'p2-later\\tp2-relapse\\tp2-normal\\n' >> job/pairs.tsv");
    assertApplyDoes(
        "processed map: p2-relapse",
        "processed bam-index: p2-relapse.bam",
        "processed call: p2-later");
    assertThat(positions("p2-later")).containsExactly("80", "250", "300");
    assertSameAsAFullRebuild();

    ok("sed -i '/^p1/d' job/samples.tsv job/pairs.tsv");
    assertApplyDoes(
        "pruned map: p1-normal",
        "pruned map: p1-tumour",
        "pruned bam-index: p1-normal.bam",
        "pruned bam-index: p1-tumour.bam",
        "pruned call: p1");
    assertSameAsAFullRebuild();
    assertApplyDoes();
  }

  @Test
  void anEditOfTheGenomeRedoesEverything() throws Exception {
    ok("printf '>chr2\\nGATTACAGATTACACCGGTTAACCGGTTAA\\n' >> job/genome.fa");
    assertApplyDoes(EVERYTHING);
    assertSameAsAFullRebuild();
    assertApplyDoes();
  }

  @Test
  void aDeletedIndexIsMadeAgainAndRedoesNothingElse() throws Exception {
    ok("rm job/genome.fa.bwt job/output/bam/p1-normal.bam.bai");
    assertApplyDoes("processed bwa-index", "processed bam-index: p1-normal.bam");
    assertSameAsAFullRebuild();
    assertApplyDoes();
  }

  private List<String> positions(String pair) throws Exception {
    return ok("bcftools query -f '%POS\\n' job/output/somatic/" + pair + ".vcf")
        .out()
        .lines()
        .toList();
  }
}
