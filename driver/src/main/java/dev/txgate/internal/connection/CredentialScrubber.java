package dev.txgate.internal.connection;

import dev.txgate.api.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a connection's URL and password out of a driver's message. */
public final class CredentialScrubber {
    private static final Pattern IN_URL = Pattern.compile("(?i)(?:password|pwd)=([^&;]+)|//[^/:@]*:(?!\\d+[/?;])(.+)@");

    private final String url;
    private final List<String> passwords = new ArrayList<>();

    /** A driver that takes a password before the host for a port quotes it only up to the next delimiter. */
    private final List<String> pieces = new ArrayList<>();

    public CredentialScrubber(String url, @Nullable String password) {
        this.url = url;
        if (password != null && !password.isEmpty()) {
            passwords.add(password);
        }
        IN_URL.matcher(url).results().forEach(found -> {
            passwords.add(found.group(found.group(1) == null ? 2 : 1));
            if (found.group(2) != null) {
                Stream.of(found.group(2).split("[:/?,;&=@#]+"))
                        .filter(piece -> !piece.isEmpty())
                        .forEach(pieces::add);
            }
        });
    }

    /** Returns the message on one line. */
    public String scrub(@Nullable String message) {
        String text = String.valueOf(message);
        text = url.startsWith("jdbc:") ? text.replace(url, "(the URL)") : text;
        for (String password : passwords) {
            text = text.replace(password, Rows.MASKED);
        }
        for (String piece : pieces) {
            text = text.replaceAll("(?<!\\w)" + Pattern.quote(piece) + "(?!\\w)", Rows.MASKED);
        }
        return oneLine(text);
    }

    public static String oneLine(@Nullable String message) {
        return String.valueOf(message).replaceAll("[\\s\\p{Cntrl}]+", " ").strip();
    }
}
