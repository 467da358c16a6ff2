package dev.txgate.cli;

import dev.txgate.api.Check;
import dev.txgate.api.RunOptions;
import dev.txgate.internal.message.SafeText;
import java.io.PrintWriter;

/** Shows the running check on one line of a terminal, and nothing where there is no terminal. */
final class ProgressLine implements RunOptions.Progress, AutoCloseable {
    private static final int WIDTH = 70;

    private final PrintWriter err;

    @SuppressWarnings("SystemConsoleNull") // it is null without a terminal on the Java versions before 22 and from 25
    private final boolean terminal = System.console() != null;

    ProgressLine(PrintWriter err) {
        this.err = err;
    }

    @Override
    public void starting(Check check, int done, int all) {
        show(SafeText.shortened("[" + (done + 1) + "/" + all + "] " + SafeText.oneLine(check.toString()), WIDTH));
    }

    private void show(String text) {
        if (terminal) {
            err.print("\r" + text + " ".repeat(Math.max(0, WIDTH - text.length())) + "\r");
            err.flush();
        }
    }

    @Override
    public void close() {
        show("");
    }
}
