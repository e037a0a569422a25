package dev.stet.store.s3;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.security.cert.CertificateException;
import java.util.stream.IntStream;
import javax.net.ssl.SSLPeerUnverifiedException;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.NonRetryableException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Puts the SDK's failures into words that name the cause and the way on. */
final class S3Errors {
  private S3Errors() {}

  static IOException of(String address, SdkException failure) {
    if (failure instanceof AbortedException) {
      Thread.currentThread().interrupt();
      return new InterruptedIOException();
    }
    // The receiver of a body, or the source of credentials, has its own words.
    for (Throwable each = failure; each != null; each = each.getCause()) {
      if (each instanceof NonRetryableException && each.getCause() instanceof IOException local) {
        return local;
      }
    }
    IOException error =
        new FileSystemException(
            address,
            null,
            failure instanceof AwsServiceException answer ? explain(answer) : unanswered(failure));
    error.initCause(failure);
    return error;
  }

  /** Whether the store has answered with one of these statuses. */
  static boolean has(IOException error, int... statuses) {
    return error.getCause() instanceof S3Exception answer
        && IntStream.of(statuses).anyMatch(status -> status == statusOf(answer));
  }

  /** The same status from the service that gives credentials says nothing of an object. */
  static boolean isMissing(IOException error) {
    return error.getCause() instanceof S3Exception answer
        && answer.statusCode() == HttpURLConnection.HTTP_NOT_FOUND
        && !codeOf(answer).equals("NoSuchBucket");
  }

  /** Google's store gives this code another status. */
  private static int statusOf(AwsServiceException answer) {
    return codeOf(answer).equals("NotImplemented")
        ? HttpURLConnection.HTTP_NOT_IMPLEMENTED
        : answer.statusCode();
  }

  /** An answer to HEAD has no body, and so no code. */
  static String codeOf(AwsServiceException answer) {
    AwsErrorDetails details = answer.awsErrorDetails();
    return (details == null || details.errorCode() == null)
        ? "HTTP " + answer.statusCode()
        : details.errorCode();
  }

  private static String explain(AwsServiceException answer) {
    String code = codeOf(answer);
    String meaning =
        switch (code) {
          case "NoSuchBucket", "InvalidBucketName" ->
              "there is no such bucket (%s). Check its name, and AWS_ENDPOINT_URL.";
          case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidTokenId" ->
              "the store refuses the credentials (%s). Check the key, its secret and AWS_ENDPOINT_URL.";
          case "ExpiredToken", "TokenRefreshRequired" ->
              "the credentials have expired (%s). Renew them, or use a profile or a role that does.";
          case "RequestTimeTooSkewed" ->
              "this machine's clock is too far from the store's (%s). Set it.";
          case "AccessDenied", "HTTP 403" ->
              "permission denied (%s). Check the policies of the credentials and the bucket, and whether it needs requester-pays.";
          case "HTTP 407" -> "the proxy wants a password (%s). Check HTTPS_PROXY and HTTP_PROXY.";
          case "BadDigest", "XAmzContentSHA256Mismatch" ->
              "what was sent arrived altered (%s). Check the network, and any proxy.";
          case "InvalidObjectState" -> "the object is archived (%s). Restore it, or exclude it.";
          default ->
              (answer.isThrottlingException()
                      || (answer.statusCode() >= HttpURLConnection.HTTP_INTERNAL_ERROR
                          && statusOf(answer) != HttpURLConnection.HTTP_NOT_IMPLEMENTED))
                  ? "the store is still busy or failing after several tries (%s). Run again later."
                  : null;
        };
    return meaning != null
        ? meaning.formatted(code)
        : "the store answers "
            + code
            + (answer.awsErrorDetails() == null || answer.awsErrorDetails().errorMessage() == null
                ? ""
                : ": " + answer.awsErrorDetails().errorMessage());
  }

  private static String unanswered(SdkException failure) {
    Throwable cause = failure;
    boolean distrusted = false;
    while (cause.getCause() != null) {
      cause = cause.getCause();
      distrusted |=
          cause instanceof CertificateException || cause instanceof SSLPeerUnverifiedException;
    }
    if (distrusted) {
      return "the store's certificate is not trusted ("
          + cause.getMessage()
          + "). Check AWS_ENDPOINT_URL, or name its authority in AWS_CA_BUNDLE.";
    }
    return "the store gave no complete answer ("
        + (cause instanceof UnknownHostException ? "unknown host " : "")
        + cause.getMessage()
        + "). Check the network, any proxy, and AWS_ENDPOINT_URL.";
  }
}
