package dev.stet.fingerprint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KernelsTest {
  private static final String MODULE = "--add-modules=jdk.incubator.vector";
  private static final String JVMS_OWN_WARNING =
      "WARNING: Using incubator modules: jdk.incubator.vector\n";

  /** Hashes enough to start the warm-up. */
  public static void main(String[] args) {
    System.out.print(Fingerprinter.ofBytes(new byte[80 << 20]) + " " + Kernels.vector());
    System.out.print(" " + PlainKernels.warmUp());
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Xshare:auto", MODULE + " -D" + Kernels.BITS_PROPERTY + "=128"})
  void withoutTheModuleOrWideVectorsTheScalarKernelTakesOverInSilence(String flags)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(flags.split(" ")));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), getClass().getName()));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    Process jvm = builder.start();

    assertThat(new String(jvm.getInputStream().readAllBytes(), UTF_8).replace(JVMS_OWN_WARNING, ""))
        .isEqualTo(
            Fingerprinter.ofBytes(new byte[80 << 20])
                + " null "
                + new PlainScalarKernel(Rounds.WRITTEN_OUT));
    assertThat(jvm.waitFor()).isZero();
  }

  @Test
  void aKernelThatGetsOneLaneWrongIsNotTrusted() {
    Kernel faulty =
        (state, stripes, before, last) -> {
          Kernels.SCALAR.compress(state, stripes, before, last);
          state[Kernel.LANES - 1] ^= 1;
        };

    assertThat(Kernels.agreesWithScalar(faulty)).isFalse();
    assertThat(Kernels.agreesWithScalar(Kernels.vector())).isTrue();
  }

  @Test
  void aPlainKernelThatForgetsTheLengthSoFarIsNotTrusted() {
    PlainKernel faulty =
        (state, words, blocks, _) -> PlainKernels.SCALAR.compress(state, words, blocks, 0);

    assertThat(PlainKernels.agreesWithScalar(faulty)).isFalse();
    assertThat(PlainKernels.agreesWithScalar(new PlainVectorKernel())).isTrue();
  }
}
