package dev.stet.store.s3;

import dev.stet.files.Causes;
import dev.stet.job.StetException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpService;
import software.amazon.awssdk.http.TlsTrustManagersProvider;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;

/** Sends the SDK's requests, with the proxies, certificates and timeouts of the AWS CLI. */
public final class Transport implements SdkHttpClient {
  /**
   * While this is bound, a request accepts gzip. The header is added after the signature, since
   * Google's front end rewrites it.
   */
  static final ScopedValue<Boolean> ACCEPTS_GZIP = ScopedValue.newInstance();

  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** The callers bound their own number, so no request is to wait for a connection. */
  private static final int MOST_CONNECTIONS = 10_000;

  /** The launcher names this class, so that requests for credentials take the same way. */
  public static final class Service implements SdkHttpService {
    @Override
    @SuppressWarnings("rawtypes") // The interface has it so.
    public SdkHttpClient.Builder createHttpClientBuilder() {
      return _ -> Transport.of(AwsProfile.chosen());
    }
  }

  /** Each way has a client of its own. */
  private record Way(Optional<URI> proxy, String scheme) {
    boolean isEncrypted() {
      return scheme.equals("https") || proxy.map(URI::getScheme).orElse("").equals("https");
    }
  }

  private final Proxies proxies;
  private final @Nullable Path authorities;
  private final Duration patience;
  private final Map<Way, SdkHttpClient> clients = new ConcurrentHashMap<>();

  Transport(Proxies proxies, @Nullable Path authorities, Duration patience) {
    this.proxies = proxies;
    this.patience = patience;
    this.authorities = authorities;
  }

  static Transport of(AwsProfile profile) {
    return new Transport(
        new Proxies(System.getenv()),
        profile
            .get("ca_bundle", "AWS_CA_BUNDLE")
            .or(() -> AwsProfile.variable("REQUESTS_CA_BUNDLE"))
            .map(Path::of)
            .orElse(null),
        PATIENCE);
  }

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    URI target = request.httpRequest().getUri();
    SdkHttpClient client =
        clients.computeIfAbsent(new Way(proxies.of(target), target.getScheme()), this::clientFor);
    if (ACCEPTS_GZIP.isBound()) {
      return client.prepareRequest(
          HttpExecuteRequest.builder()
              .request(request.httpRequest().copy(to -> to.putHeader("Accept-Encoding", "gzip")))
              .contentStreamProvider(request.contentStreamProvider().orElse(null))
              .build());
    }
    return request.contentStreamProvider().isPresent()
        ? new WatchedUpload(client, request, patience)
        : client.prepareRequest(request);
  }

  @Override
  public void close() {
    clients.values().forEach(SdkHttpClient::close);
  }

  private SdkHttpClient clientFor(Way way) {
    ProxyConfiguration.Builder proxy =
        ProxyConfiguration.builder()
            .useSystemPropertyValues(false)
            .useEnvironmentVariableValues(false);
    way.proxy.ifPresent(
        address -> {
          proxy.endpoint(
              URI.create(
                  address.getScheme() + "://" + address.getHost() + ":" + address.getPort()));
          if (address.getUserInfo() != null) {
            String[] user = address.getUserInfo().split(":", 2);
            proxy
                .username(user[0])
                .password(user.length == 2 ? user[1] : "")
                .preemptiveBasicAuthenticationEnabled(true);
          }
        });
    return Apache5HttpClient.builder()
        .proxyConfiguration(proxy.build())
        .tlsTrustManagersProvider(trustFor(way))
        .connectionTimeout(Duration.ofSeconds(10))
        .socketTimeout(patience)
        .maxConnections(MOST_CONNECTIONS)
        .build();
  }

  /** Reading a system's authorities takes 0.4 s, so only TLS pays for it. Null means Java's own. */
  private @Nullable TlsTrustManagersProvider trustFor(Way way) {
    if (!way.isEncrypted()) {
      return () -> new TrustManager[0];
    }
    return authorities == null ? null : trusting(authorities);
  }

  private static TlsTrustManagersProvider trusting(Path file) {
    try (InputStream text = Files.newInputStream(file)) {
      KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
      authorities.load(null, null);
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(text)) {
        authorities.setCertificateEntry(String.valueOf(authorities.size()), each);
      }
      if (authorities.size() == 0) {
        throw new CertificateException("it is empty");
      }
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(authorities);
      TrustManager[] managers = factory.getTrustManagers();
      return () -> managers;
    } catch (IOException | GeneralSecurityException e) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "cannot read the certificates in "
              + file
              + ": "
              + (e instanceof IOException io ? Causes.of(io) : e.getMessage())
              + ". Name a PEM file in AWS_CA_BUNDLE, or in the profile's ca_bundle.",
          e);
    }
  }
}
