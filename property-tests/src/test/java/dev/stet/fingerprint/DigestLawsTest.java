package dev.stet.fingerprint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.files.Names;
import dev.stet.store.Staging;
import dev.stet.system.FileCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.bouncycastle.crypto.digests.Blake2bDigest;

/** Nothing about how a file is read changes its digest. */
class DigestLawsTest {
  private static final int MIB = 1 << 20;
  private static final List<Kernel> KERNELS =
      List.of(
          Kernels.SCALAR,
          new ScalarKernel(Rounds.WRITTEN_OUT),
          AllKernels.vector(256),
          AllKernels.vector(512));

  /** Random bytes, in a form that is short to print and to shrink. */
  record Content(int length, long seed) {
    byte[] bytes() {
      byte[] bytes = new byte[length];
      new Random(seed).nextBytes(bytes);
      return bytes;
    }
  }

  private Path file;

  @BeforeProperty
  void createFile() throws IOException {
    file = Files.createTempFile("stet-digest", ".bin");
  }

  @AfterProperty
  void deleteFile() throws IOException {
    Files.delete(file);
  }

  /** Lengths around the ends of words, stripes, read buffers and chunks. */
  @Provide
  Arbitrary<Content> contents() {
    return Combinators.combine(
            Arbitraries.of(8, 1024, MIB / 4, MIB),
            Arbitraries.integers().between(0, 3),
            Arbitraries.integers().between(-1100, 1100),
            Arbitraries.longs())
        .as((unit, count, off, seed) -> new Content(Math.abs(unit * count + off), seed));
  }

  @Property(tries = 60)
  void everyKernelReadPathAndThreadCountGivesTheDefinedDigest(
      @ForAll("contents") Content content,
      @ForAll @IntRange(min = 1, max = 3) int windowChunks,
      @ForAll @IntRange(max = 5) int threads)
      throws IOException {
    byte[] bytes = content.bytes();
    Digest expected = byDefinition(bytes);
    try (FileChannel channel = FileChannel.open(Files.write(file, bytes))) {
      for (Kernel kernel : KERNELS) {
        for (ReadPath path : ReadPath.values()) {
          ReadStrategy reading = new ReadStrategy(path, windowChunks, threads);
          assertThat(reading.digest(channel, bytes.length, () -> kernel, _ -> {}))
              .as("kernel %d, %s", KERNELS.indexOf(kernel), reading)
              .isEqualTo(expected);
        }
      }
    }
    assertThat(Fingerprinter.ofBytes(bytes)).isEqualTo(expected);
    assertThat(Fingerprinter.ofStream(new ByteArrayInputStream(bytes))).isEqualTo(expected);
  }

  @Property(tries = 20)
  void kernelsMayTakeTurnsWithinAChunk(@ForAll("contents") Content content) throws IOException {
    byte[] bytes = content.bytes();
    AtomicInteger turn = new AtomicInteger();
    Supplier<Kernel> inTurns = () -> KERNELS.get(turn.getAndIncrement() % KERNELS.size());
    try (FileChannel channel = FileChannel.open(Files.write(file, bytes))) {
      ReadStrategy reading = new ReadStrategy(ReadPath.POSITIONAL, 2, 0);

      assertThat(reading.digest(channel, bytes.length, inTurns, _ -> {}))
          .isEqualTo(byDefinition(bytes));
    }
  }

  @Property(tries = 100)
  void everyPlainKernelAdvancesAnyStateAlike(
      @ForAll long seed,
      @ForAll @IntRange(max = 5) int blocks,
      @ForAll @LongRange(max = 1L << 55) long blocksBefore) {
    Random random = new Random(seed);
    long[] start = random.longs(8).toArray();
    LongBuffer words = LongBuffer.wrap(random.longs(100).toArray());
    long before = blocksBefore * Blake2b.BLOCK_BYTES;
    long[] expected = start.clone();
    PlainKernels.SCALAR.compress(expected, words, blocks, before);

    for (PlainKernel kernel :
        List.of(new PlainVectorKernel(), new PlainScalarKernel(Rounds.WRITTEN_OUT))) {
      long[] state = start.clone();
      kernel.compress(state, words, blocks, before);
      assertThat(state).as("%s", kernel).isEqualTo(expected);
    }
  }

  @Property(tries = 12)
  void anyNumberOfCallersGetTheSameDigest(
      @ForAll @IntRange(min = MIB, max = 5 * MIB) int length,
      @ForAll Volume volume,
      @ForAll @IntRange(min = 1, max = 24) int callers)
      throws Exception {
    byte[] bytes = new Content(length, callers).bytes();
    Digest expected = byDefinition(bytes);
    Stamp stamp = Stat.of(Files.write(file, bytes)).stamp();
    Fingerprinter fingerprinter = new Fingerprinter(volume, _ -> {});
    Callable<Digest> read = () -> fingerprinter.digest(file, stamp);
    try (ExecutorService pool = Executors.newFixedThreadPool(callers)) {
      for (Future<Digest> digest : pool.invokeAll(Collections.nCopies(callers, read))) {
        assertThat(digest.get()).isEqualTo(expected);
      }
    }
  }

  @Property(tries = 50)
  void theDirectStatAgreesWithThePublicOne(
      @ForAll @IntRange(max = 5000) int size, @ForAll @LongRange(max = 4L << 60) long mtime)
      throws IOException {
    Files.write(file, new byte[size]);
    Files.setLastModifiedTime(file, FileTime.from(mtime, TimeUnit.NANOSECONDS));

    FileCalls calls = FileCalls.at(file);
    assertThat(calls.stat(file.toString().getBytes(UTF_8), new byte[0], false)).isTrue();
    assertThat(Stat.lastOf(calls)).isEqualTo(Stat.throughJdk(file, NOFOLLOW_LINKS));
  }

  @Property(tries = 30)
  void theDirectListingAgreesWithThePublicOne(
      @ForAll @Size(max = 300)
          Set<@StringLength(min = 1, max = 120) @Chars({'a', '.', '?', ' ', '\u00e9'}) String>
              wanted)
      throws IOException {
    Path folder = Files.createTempDirectory("listing");
    List<String> names = wanted.stream().filter(name -> !name.matches("[.][.]?")).toList();
    for (String name : names) {
      Files.createFile(Names.resolve(folder, name));
    }
    List<String> listed = new ArrayList<>();
    assertThat(
            FileCalls.at(folder)
                .list(
                    (folder + "/").getBytes(UTF_8),
                    new byte[0],
                    (bytes, from, length) -> listed.add(new String(bytes, from, length, UTF_8))))
        .isTrue();
    Staging.discard(folder);
    assertThat(listed).containsExactlyInAnyOrderElementsOf(names);
  }

  /** The definition, step by step, on Bouncy Castle's BLAKE2b. */
  private static Digest byDefinition(byte[] content) {
    byte[] digest = new byte[32];
    var root = new Blake2bDigest(null, 32, null, Arrays.copyOf("stet.root.1".getBytes(UTF_8), 16));
    byte[] padded = Arrays.copyOf(content, Math.ceilDiv(content.length, 1024) * 1024);
    for (int chunk = 0; chunk < padded.length; chunk += MIB) {
      for (int lane = 0; lane < 8; lane++) {
        var hash = new Blake2bDigest(256);
        for (int at = chunk + 8 * lane; at < Math.min(chunk + MIB, padded.length); at += 64) {
          hash.update(padded, at, 8);
        }
        hash.doFinal(digest, 0);
        root.update(digest, 0, 32);
      }
    }
    ByteBuffer length = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN);
    root.update(length.putLong(content.length).array(), 0, 8);
    root.doFinal(digest, 0);
    return Digest.of(digest);
  }
}
