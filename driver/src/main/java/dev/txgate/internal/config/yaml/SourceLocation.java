package dev.txgate.internal.config.yaml;

/** A line of a configuration file, counted from 1. Line 0 stands for the file as a whole. */
public record SourceLocation(String file, int line) {
    public static SourceLocation whole(String file) {
        return new SourceLocation(file, 0);
    }

    SourceLocation atLine(int other) {
        return new SourceLocation(file, other);
    }

    @Override
    public String toString() {
        return line == 0 ? file : file + ":" + line;
    }
}
