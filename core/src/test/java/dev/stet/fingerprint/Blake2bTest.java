package dev.stet.fingerprint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Arrays;
import java.util.Random;
import org.bouncycastle.crypto.digests.Blake2bDigest;
import org.junit.jupiter.api.Test;

class Blake2bTest {
  @Test
  void givesTheExampleOfRfc7693() {
    assertThat(new Blake2b(64).update("abc".getBytes(UTF_8)).finish())
        .asHexString()
        .isEqualToIgnoringCase(
            "ba80a53f981c4d0d6a2797b69f12f6e94c212f14685ac4b74b12bb6fdbffa2d1"
                + "7d87c5392aab792dc252d5de4533cc9518d38aa8dbf1925ab92386edd4009923");
  }

  @Test
  void agreesWithBouncyCastleOnEveryLengthHoweverTheInputIsSplit() {
    Random random = new Random(7693);
    for (int length = 0; length < 700; length++) {
      byte[] message = new byte[length];
      random.nextBytes(message);
      int outputBytes = length % 64 + 1;
      int split = random.nextInt(length + 1);
      String personal = "sixteen bytes ok".substring(0, length % 17);
      var peer =
          new Blake2bDigest(null, outputBytes, null, Arrays.copyOf(personal.getBytes(UTF_8), 16));
      byte[] expected = new byte[outputBytes];
      peer.update(message, 0, length);
      peer.doFinal(expected, 0);

      Blake2b ours = new Blake2b(outputBytes, personal);
      ours.update(message, 0, split).update(message, split, length - split);

      assertThat(ours.finish()).isEqualTo(expected);
    }
  }

  @Test
  void agreesWithBouncyCastleWhereALongMessageChangesItsKernel() {
    byte[] message = new byte[Blake2b.LONG_BYTES + 1000];
    new Random(7693).nextBytes(message);
    for (int length : new int[] {Blake2b.LONG_BYTES, message.length}) {
      var peer = new Blake2bDigest(512);
      byte[] expected = new byte[64];
      peer.update(message, 0, length);
      peer.doFinal(expected, 0);
      assertThat(new Blake2b(64).update(message, 0, length).finish()).isEqualTo(expected);

      peer.update(message, 0, length);
      peer.update(message, 3, 999);
      peer.doFinal(expected, 0);
      assertThat(new Blake2b(64).update(message, 0, length).update(message, 3, 999).finish())
          .isEqualTo(expected);
    }
  }

  @Test
  void refusesParametersThatBlake2bDoesNotHave() {
    assertThatIllegalArgumentException().isThrownBy(() -> new Blake2b(0));
    assertThatIllegalArgumentException().isThrownBy(() -> new Blake2b(65));
    assertThatIllegalArgumentException().isThrownBy(() -> new Blake2b(32, "seventeen bytes!!"));
  }
}
