package dev.txgate.internal.catalog;

import dev.txgate.internal.sql.lexer.Identifier;
import java.util.Locale;

/** How a written name becomes a stored one. */
public enum IdentifierCase {
    LOWER,
    UPPER,
    EXACT,
    IGNORED;

    boolean matches(Identifier written, String stored) {
        String text = written.text();
        return switch (this) {
            case LOWER -> stored.equals(written.quoted() ? text : text.toLowerCase(Locale.ROOT));
            case UPPER -> stored.equals(written.quoted() ? text : text.toUpperCase(Locale.ROOT));
            case EXACT -> stored.equals(text);
            case IGNORED -> stored.equalsIgnoreCase(text);
        };
    }
}
