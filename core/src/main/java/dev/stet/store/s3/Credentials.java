package dev.stet.store.s3;

import dev.stet.job.StetException;
import java.io.IOException;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.core.exception.NonRetryableException;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/**
 * The first source of credentials that is set up, in the order of the AWS CLI. The SDK's own chain
 * would hide why a source fails, and go on under another identity.
 *
 * @param failure what to say if the source fails, with {@code %s} for the cause
 */
record Credentials(AwsCredentialsProvider source, String failure)
    implements AwsCredentialsProvider, SdkAutoCloseable {
  /** Fails now if the source does. */
  static Credentials of(AwsProfile profile) {
    Credentials chosen = choose(profile);
    try {
      chosen.resolveCredentials();
      return chosen;
    } catch (NonRetryableException e) {
      chosen.close();
      throw new StetException(StetException.Kind.CANNOT_RUN, String.valueOf(e.getMessage()), e);
    }
  }

  private static Credentials choose(AwsProfile profile) {
    if (System.getProperty(SdkSystemSetting.AWS_ACCESS_KEY_ID.property()) != null) {
      return from(SystemPropertyCredentialsProvider.create(), "Java's properties", "Correct them.");
    }
    if (AwsProfile.variable("AWS_ACCESS_KEY_ID").isPresent()) {
      return from(
          EnvironmentVariableCredentialsProvider.create(),
          "the variables",
          "Set both, or neither.");
    }
    if (AwsProfile.variable("AWS_WEB_IDENTITY_TOKEN_FILE").isPresent()
        && !profile.hasAny("role_arn")) {
      return from(
          WebIdentityTokenFileCredentialsProvider.create(),
          "AWS_WEB_IDENTITY_TOKEN_FILE",
          "Check that file, AWS_ROLE_ARN and the role's trust policy.");
    }
    String wayOn = wayOnWith(profile);
    if (!wayOn.isEmpty()) {
      return from(ProfileCredentialsProvider.create(profile.name()), profile.toString(), wayOn);
    }
    if (AwsProfile.variable(
            "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI")
        .isPresent()) {
      return from(
          ContainerCredentialsProvider.builder().build(), "the container", "Check its role.");
    }
    return new Credentials(
        InstanceProfileCredentialsProvider.builder().profileName(profile.name()).build(),
        "there are no credentials for S3. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give this machine a role (%s). A public source needs only anonymous = true.");
  }

  /** It is empty if the profile has no credentials. */
  private static String wayOnWith(AwsProfile profile) {
    if (profile.hasAny("sso_session", "sso_start_url")) {
      return "Run `aws sso login`.";
    }
    if (profile.hasAny("role_arn")) {
      return "Check the role's trust policy, and the credentials that assume it.";
    }
    if (profile.hasAny("login_session")) {
      return "Run `aws login`.";
    }
    return profile.hasAny("credential_process", "aws_access_key_id") ? "Correct the profile." : "";
  }

  private static Credentials from(AwsCredentialsProvider source, String name, String wayOn) {
    return new Credentials(source, "cannot get credentials from " + name + ": %s. " + wayOn);
  }

  /** A session may also end in the middle of a run. */
  @Override
  public AwsCredentials resolveCredentials() {
    try {
      return source.resolveCredentials();
    } catch (RuntimeException e) {
      String message =
          failure.replace("%s", String.valueOf(e.getMessage()).strip().replaceFirst("[.]$", ""));
      throw NonRetryableException.create(message, new IOException(message, e));
    }
  }

  @Override
  public void close() {
    if (source instanceof SdkAutoCloseable open) {
      open.close();
    }
  }
}
