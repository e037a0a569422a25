package dev.stet;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a scratch job, and a limit that turns a hang into a failure. */
@Timeout(60)
abstract class JobTest {
  Scratch job;

  @BeforeEach
  void makeJob(@TempDir Path folder) throws IOException {
    job = new Scratch(folder.resolve("job"));
  }
}
