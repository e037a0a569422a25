package dev.stet.store.s3;

import dev.stet.job.StetException;
import dev.stet.store.bucket.BucketAccess;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.endpoints.S3EndpointProvider;
import software.amazon.awssdk.utils.SystemSetting;

/** Sets up the SDK so that it behaves as the AWS CLI does. */
final class S3Clients {
  private static final int ATTEMPTS = 8;
  private static final Duration FIRST_PAUSE = Duration.ofMillis(200);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);
  private static final Set<String> ALTERED_ON_THE_WAY =
      Set.of("BadDigest", "XAmzContentSHA256Mismatch");

  /** Some servers never answer a request that offers a body and has none. */
  private static final ExecutionInterceptor NO_OFFER_OF_NOTHING =
      new ExecutionInterceptor() {
        @Override
        public SdkHttpRequest modifyHttpRequest(
            Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
          return context.requestBody().flatMap(RequestBody::optionalContentLength).orElse(1L) == 0
              ? context.httpRequest().copy(request -> request.removeHeader("Expect"))
              : context.httpRequest();
        }
      };

  private S3Clients() {}

  static S3Client create(BucketAccess access) {
    AwsProfile profile = AwsProfile.chosen();
    Transport transport = Transport.of(profile);
    return S3Client.builder()
        .httpClientBuilder(_ -> transport)
        // A wrong region costs one request, since S3 then names the right one.
        .region(
            property(SdkSystemSetting.AWS_REGION)
                .or(() -> profile.get("region", "AWS_REGION", "AWS_DEFAULT_REGION"))
                .map(Region::of)
                .orElse(Region.US_EAST_1))
        .crossRegionAccessEnabled(true)
        .endpointProvider(endpoints(profile))
        .accelerate(profile.get("s3.use_accelerate_endpoint").map(Boolean::valueOf).orElse(null))
        .dualstackEnabled(
            profile.get("s3.use_dualstack_endpoint").map(Boolean::valueOf).orElse(null))
        // Several other stores refuse chunks and the newer checksums.
        .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
        .requestChecksumCalculation(
            takesMd5(access.bucket())
                ? RequestChecksumCalculation.WHEN_REQUIRED
                : RequestChecksumCalculation.WHEN_SUPPORTED)
        .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
        .overrideConfiguration(
            client -> {
              client
                  .defaultProfileName(profile.name())
                  .addExecutionInterceptor(ListingPage.READER)
                  .addExecutionInterceptor(NO_OFFER_OF_NOTHING)
                  .retryStrategy(retries(profile));
              if (access.requesterPays()) {
                client.putHeader("x-amz-request-payer", "requester");
              }
            })
        .credentialsProvider(
            access.anonymous() ? AnonymousCredentialsProvider.create() : Credentials.of(profile))
        .build();
  }

  /** A directory bucket, whose name must end so, takes only the newer checksums. */
  static boolean takesMd5(String bucket) {
    return !bucket.endsWith("--x-s3");
  }

  /** Other stores seldom have a host name for each bucket. */
  private static S3EndpointProvider endpoints(AwsProfile profile) {
    S3EndpointProvider rules = S3EndpointProvider.defaultProvider();
    String style = profile.get("s3.addressing_style").orElse("auto");
    return wanted ->
        rules.resolveEndpoint(
            style.equals("path") || (wanted.endpoint() != null && !style.equals("virtual"))
                ? wanted.toBuilder().forcePathStyle(true).build()
                : wanted);
  }

  /** With the SDK's quota of retries, one burst of throttling would fail most other requests. */
  private static RetryStrategy retries(AwsProfile profile) {
    String attempts =
        property(SdkSystemSetting.AWS_MAX_ATTEMPTS)
            .or(() -> profile.get("max_attempts", "AWS_MAX_ATTEMPTS"))
            .orElse(String.valueOf(ATTEMPTS));
    if (!attempts.matches("[1-9]\\d{0,8}")) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "AWS_MAX_ATTEMPTS, or the profile's max_attempts, is \""
              + attempts
              + "\". Give a whole number from 1 up.");
    }
    BackoffStrategy pauses = BackoffStrategy.exponentialDelayHalfJitter(FIRST_PAUSE, LONGEST_PAUSE);
    return AwsRetryStrategy.standardRetryStrategy().toBuilder()
        .maxAttempts(Integer.parseInt(attempts))
        .circuitBreakerEnabled(false)
        .retryOnException(
            failure ->
                failure instanceof AwsServiceException answer
                    && ALTERED_ON_THE_WAY.contains(S3Errors.codeOf(answer)))
        .backoffStrategy(pauses)
        .throttlingBackoffStrategy(pauses)
        .build();
  }

  /** A program that uses the library may set these in Java's properties. */
  private static Optional<String> property(SystemSetting setting) {
    return Optional.ofNullable(System.getProperty(setting.property()));
  }
}
