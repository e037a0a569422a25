package dev.stet.store.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

class CredentialsTest {
  @Test
  void aSessionThatIsNotFoundIsNoMissingObject() {
    Credentials ended =
        new Credentials(
            () -> {
              throw AwsServiceException.builder().statusCode(404).message("no session").build();
            },
            "cannot get credentials: %s");
    IOException error =
        S3Errors.of(
            "s3://b/k", catchThrowableOfType(SdkException.class, ended::resolveCredentials));
    assertThat(error).hasMessageStartingWith("cannot get credentials: no session");
    assertThat(S3Errors.isMissing(error)).isFalse();
    assertThat(S3Errors.has(error, 404)).isFalse();
  }
}
