package dev.txgate.internal.config.yaml;

/** What the loader refuses to go beyond, so that no file can exhaust time, memory or the stack. */
public final class ParserLimits {
    public static final int FILE_BYTES = 1 << 20;
    public static final int FILES = 1_000;

    /** Files and folders looked at for one folder or pattern. */
    static final int FOLDER_ENTRIES = 20_000;

    static final int PATTERN_STARS = 8;

    /** Lists and mappings inside each other, through aliases too. */
    static final int DEPTH = 32;

    /** Keys and values in all files together, with aliases expanded. */
    static final int VALUES = 500_000;

    /** Characters in those keys and values. */
    static final int CHARACTERS = 16_000_000;

    static final int NUMBER_LENGTH = 100;
    static final int EXPONENT = 100;

    /** Problems listed in one exception. */
    static final int PROBLEMS = 100;

    private ParserLimits() {}
}
