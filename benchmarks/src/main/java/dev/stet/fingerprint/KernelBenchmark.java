package dev.stet.fingerprint;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import net.jpountz.xxhash.XXHashFactory;
import org.apache.commons.codec.digest.Blake3;
import org.bouncycastle.crypto.digests.Blake2bDigest;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * One core on one cached chunk. An operation is a byte, so the scores are GB/s. A vector width that
 * the CPU lacks is emulated, and scores next to nothing.
 */
@State(Scope.Thread)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(Lanes.CHUNK_BYTES)
public class KernelBenchmark {
  /** In place of the launcher's options, which keep C2 off all but a few of stet's classes. */
  private static final String PLAIN_JVM = "--sun-misc-unsafe-memory-access=allow";

  private final byte[] chunk = new byte[Lanes.CHUNK_BYTES];
  private final ByteBuffer asIfMapped = Arena.ofAuto().allocate(chunk.length, 4096).asByteBuffer();

  public KernelBenchmark() {
    new Random(1).nextBytes(chunk);
    asIfMapped.put(0, chunk);
  }

  /** The kernel of the width that the fork's property names. */
  @State(Scope.Thread)
  public static class Vectors {
    final Kernel kernel = Objects.requireNonNull(Kernels.vector(), "no vector module");
  }

  @Benchmark
  @Fork(jvmArgsPrepend = "-D" + Kernels.BITS_PROPERTY + "=512")
  public byte[] vector512(Vectors vectors) {
    return laneDigests(vectors.kernel);
  }

  @Benchmark
  @Fork(
      jvmArgsAppend = {
        "-D" + Kernels.BITS_PROPERTY + "=256",
        "-XX:+IgnoreUnrecognizedVMOptions",
        "-XX:UseAVX=2"
      })
  public byte[] vector256(Vectors vectors) {
    return laneDigests(vectors.kernel);
  }

  @Benchmark
  public byte[] scalar() {
    return laneDigests(new ScalarKernel(Rounds.WRITTEN_OUT));
  }

  @Benchmark
  public long[] plainVector() {
    return plainState(new PlainVectorKernel());
  }

  @Benchmark
  public long[] plainScalar() {
    return plainState(new PlainScalarKernel(Rounds.WRITTEN_OUT));
  }

  @Benchmark
  @Fork(jvmArgs = PLAIN_JVM)
  public byte[] peerBouncyCastleBlake2b() {
    Blake2bDigest hash = new Blake2bDigest(256);
    byte[] digest = new byte[Digest.BYTES];
    hash.update(chunk, 0, chunk.length);
    hash.doFinal(digest, 0);
    return digest;
  }

  @Benchmark
  @Fork(jvmArgs = PLAIN_JVM)
  public byte[] peerJdkSha256() throws NoSuchAlgorithmException {
    return MessageDigest.getInstance("SHA-256").digest(chunk);
  }

  @Benchmark
  @Fork(jvmArgs = PLAIN_JVM)
  public byte[] peerCommonsCodecBlake3() {
    return Blake3.hash(chunk);
  }

  @Benchmark
  @Fork(jvmArgs = PLAIN_JVM)
  public long peerLz4XxHash64() {
    return XXHashFactory.fastestJavaInstance().hash64().hash(chunk, 0, chunk.length, 0);
  }

  private long[] plainState(PlainKernel kernel) {
    long[] state = new long[8];
    LongBuffer words = ByteBuffer.wrap(chunk).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    kernel.compress(state, words, chunk.length / Blake2b.BLOCK_BYTES, 0);
    return state;
  }

  private byte[] laneDigests(Kernel kernel) {
    return new Lanes(() -> kernel, chunk.length).absorb(asIfMapped).finish((_, _) -> {});
  }
}
