package dev.txgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.txgate.testing.TestDatabase;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.SQLException;
import java.util.stream.Stream;

/** What one use of the command gave. */
record Use(int status, String out, String err) {
    static Use of(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.execute(
                new PrintWriter(out),
                new PrintWriter(err),
                Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Use(status, out.toString(), err.toString());
    }

    static Use on(TestDatabase db, Object config, String command, Object... more) throws SQLException {
        return of(Stream.concat(Stream.of(command, "--url", db.url(), "--config", config), Stream.of(more))
                .toArray());
    }

    Use exits(int expected) {
        assertThat(status).as("the status of%n%s%s", out, err).isEqualTo(expected);
        return this;
    }

    JsonNode json() throws IOException {
        return new ObjectMapper().readTree(out);
    }
}
