package dev.stet.store.s3;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;

/**
 * A request with a body, which fails once the server has stopped reading. A socket's own timeout
 * does not cover writes.
 */
final class WatchedUpload implements ExecutableHttpRequest {
  private static final ScheduledThreadPoolExecutor WATCH =
      new ScheduledThreadPoolExecutor(
          1, Thread.ofPlatform().daemon().name("stet-stalls").factory());

  static {
    WATCH.setRemoveOnCancelPolicy(true);
  }

  private final ExecutableHttpRequest request;
  private final Duration patience;
  private volatile long movedAt;
  private volatile boolean stalled;

  WatchedUpload(SdkHttpClient client, HttpExecuteRequest given, Duration patience) {
    this.patience = patience;
    ContentStreamProvider body = given.contentStreamProvider().orElseThrow();
    request =
        client.prepareRequest(
            HttpExecuteRequest.builder()
                .request(given.httpRequest())
                .contentStreamProvider(() -> watched(body.newStream()))
                .build());
  }

  @Override
  public HttpExecuteResponse call() throws IOException {
    movedAt = System.nanoTime();
    long pause = patience.toMillis() / 20;
    Future<?> looks = WATCH.scheduleWithFixedDelay(this::look, pause, pause, TimeUnit.MILLISECONDS);
    try {
      return request.call();
    } catch (IOException e) {
      throw stalled
          ? new SocketTimeoutException("it took no data for " + patience.toSeconds() + " s")
          : e;
    } finally {
      looks.cancel(false);
    }
  }

  @Override
  public void abort() {
    request.abort();
  }

  private void look() {
    if (System.nanoTime() - movedAt > patience.toNanos()) {
      stalled = true;
      abort();
    }
  }

  /** The client reads on only when it has written what it read before. */
  private InputStream watched(InputStream body) {
    return new FilterInputStream(body) {
      @Override
      public int read(byte[] into, int from, int most) throws IOException {
        movedAt = System.nanoTime();
        return in.read(into, from, most);
      }
    };
  }
}
