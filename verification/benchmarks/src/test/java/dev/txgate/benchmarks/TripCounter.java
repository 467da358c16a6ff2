package dev.txgate.benchmarks;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Relays one connection on loopback, and counts how often the client speaks after the server has. */
final class TripCounter implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private final AtomicInteger trips = new AtomicInteger();
    private final AtomicBoolean serverSpokeLast = new AtomicBoolean(true);
    private final String url;

    TripCounter(String realUrl) throws IOException {
        URI server = URI.create(realUrl.substring("jdbc:".length()));
        url = realUrl.replace(server.getAuthority(), "127.0.0.1:" + listener.getLocalPort());
        Thread relay = new Thread(() -> {
            try (Socket client = listener.accept();
                    Socket real = new Socket(server.getHost(), server.getPort())) {
                new Thread(() -> copy(real, client, false)).start();
                copy(client, real, true);
            } catch (IOException e) {
                throw new IllegalStateException(e);
            }
        });
        relay.start();
    }

    private void copy(Socket from, Socket to, boolean fromClient) {
        byte[] buffer = new byte[1 << 16];
        try {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                if (serverSpokeLast.getAndSet(!fromClient) && fromClient) {
                    trips.incrementAndGet();
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException closed) {
            // either end has gone, which ends the relay
        }
    }

    String url() {
        return url;
    }

    /** Returns the fewest trips that the work took, since a reply in the middle of a pipeline can look like one more. */
    int trips(Comparison.Work work) throws Exception {
        int fewest = Integer.MAX_VALUE;
        for (int i = 0; i < 200; i++) {
            trips.set(0);
            work.run();
            fewest = Math.min(fewest, trips.get());
        }
        return fewest;
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
