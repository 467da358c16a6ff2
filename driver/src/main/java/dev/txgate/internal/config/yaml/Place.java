package dev.txgate.internal.config.yaml;

/** A line of a configuration file, counted from 1. Line 0 stands for the file as a whole. */
public record Place(String file, int line) {
    public static Place whole(String file) {
        return new Place(file, 0);
    }

    Place atLine(int other) {
        return new Place(file, other);
    }

    @Override
    public String toString() {
        return line == 0 ? file : file + ":" + line;
    }
}
