package dev.stet.tune;

import dev.stet.fingerprint.Volume;
import dev.stet.scan.Companions;
import dev.stet.scan.Source;
import dev.stet.scan.Walk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.function.LongConsumer;

/** A folder to measure, and what a run would look at in it. */
record Site(Path root, Volume volume, Companions companions, Walk.Rules rules) {
  Source source(LongConsumer bytesRead) throws IOException {
    return new Source(root, volume, companions, InstantSource.system(), bytesRead);
  }
}
