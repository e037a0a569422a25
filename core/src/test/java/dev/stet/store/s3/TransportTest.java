package dev.stet.store.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;

class TransportTest {
  @Test
  @Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void anUploadEndsWhenTheServerStopsReading() throws Exception {
    byte[] body = new byte[64 << 20];
    try (ServerSocket deaf = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Transport transport = new Transport(new Proxies(Map.of()), null, Duration.ofSeconds(1))) {
      HttpExecuteRequest upload =
          HttpExecuteRequest.builder()
              .request(
                  SdkHttpRequest.builder()
                      .method(SdkHttpMethod.PUT)
                      .uri(URI.create("http://127.0.0.1:" + deaf.getLocalPort() + "/a"))
                      .putHeader("Content-Length", String.valueOf(body.length))
                      .build())
              .contentStreamProvider(() -> new ByteArrayInputStream(body))
              .build();
      assertThatThrownBy(transport.prepareRequest(upload)::call)
          .hasMessage("it took no data for 1 s");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          https://s3.site.test      | other.test             | http://secure.test:80
          http://s3.site.test       | other.test             | http://plain.test:3128
          https://s3.site.test      | site.test              |
          https://s3.site.test      | other.test, .SITE.test |
          https://site.test         | .site.test             |
          https://campsite.test     | site.test              | http://secure.test:80
          https://site.test:9000    | site.test:9000         |
          https://site.test:9001    | site.test:9000         | http://secure.test:80
          https://site.test         | *                      |
          https://site.test         | ''                     | http://secure.test:80
          """)
  void eachSchemeHasItsProxyAndASuffixIsExempt(URI target, String exempt, URI proxy) {
    Proxies proxies =
        new Proxies(
            Map.of(
                "HTTPS_PROXY", "secure.test",
                "http_proxy", "http://plain.test:3128/",
                "HTTP_PROXY", "ignored.test",
                "NO_PROXY", exempt));
    assertThat(proxies.of(target).orElse(null)).isEqualTo(proxy);
  }

  @Test
  void aProxyThatCannotBeReadIsRefusedWithoutItsPassword() {
    Proxies proxies = new Proxies(Map.of("https_proxy", "http://me:hidden word@proxy.test"));
    assertThatThrownBy(() -> proxies.of(URI.create("https://site.test")))
        .hasMessageStartingWith("HTTPS_PROXY is not the address")
        .hasMessageNotContaining("hidden")
        .hasNoCause();
  }
}
