package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TemporaryBucketIT extends InBucket {
  @Test
  void objectsAreRemovedAndMadeAgain() throws Exception {
    job(STATE + TemporaryIT.STEPS.replace("OUT", "s3://BUCKET"));

    TemporaryIT.editOneOfTwo(this);

    assertThat(bucket.tree("sum")).containsValue("edited\ntwo\n");
    assertThat(bucket.names("big")).isEmpty();
  }
}
