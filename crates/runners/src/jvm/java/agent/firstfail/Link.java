package firstfail;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;

/**
 * The connection to firstfail: one JSON value a line, each way. It has no thread, which a test
 * could take for a leak. If firstfail goes away, it reads as told to stop.
 */
final class Link {
  private static final byte[] LOOPBACK = {127, 0, 0, 1};

  private final BufferedReader in;
  private final OutputStream out;
  private boolean isStopped;

  /** The address is a port, a space and the token's line. */
  Link(String address) throws IOException {
    String[] parts = address.split(" ");
    Socket socket = new Socket(Proxy.NO_PROXY);
    socket.connect(
        new InetSocketAddress(InetAddress.getByAddress(LOOPBACK), Integer.parseInt(parts[0])));
    socket.setTcpNoDelay(true);
    in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    out = socket.getOutputStream();
    out.write(parts[1].getBytes(UTF_8));
  }

  synchronized void send(String kind, Object body) {
    String line = Json.write(Json.object(kind, body), new StringBuilder()).append('\n').toString();
    // On a virtual thread, a test's pending interrupt would close the socket.
    boolean wasInterrupted = Thread.interrupted();
    try {
      out.write(line.getBytes(UTF_8));
    } catch (IOException gone) {
      isStopped = true;
    }
    restore(wasInterrupted);
  }

  /** Sends, and waits for the answer; null if there will be none. */
  synchronized Object ask(String kind, Object body) {
    send(kind, body);
    Object answer = receive();
    while ("stop".equals(answer)) {
      answer = receive();
    }
    return answer;
  }

  synchronized boolean isStopped() {
    try {
      if (!isStopped && in.ready()) {
        receive();
      }
    } catch (IOException gone) {
      isStopped = true;
    }
    return isStopped;
  }

  private Object receive() {
    boolean wasInterrupted = Thread.interrupted();
    String line;
    try {
      line = in.readLine();
    } catch (IOException gone) {
      line = null;
    }
    restore(wasInterrupted);
    Object answer = line == null ? null : Json.read(line);
    isStopped |= line == null || "stop".equals(answer);
    return answer;
  }

  private static void restore(boolean wasInterrupted) {
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
