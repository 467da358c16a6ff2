package dev.txgate.internal.config.yaml;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** A file or folder that may hold configuration. Its {@code toString} is its name in messages. */
public sealed interface ConfigResource permits FileResource, ClassPathResource {
    /** Returns what a path with forward slashes names, starting from this folder. */
    ConfigResource resolve(String path) throws IOException;

    /** Returns the folder that holds this file. */
    ConfigResource folder();

    boolean exists();

    boolean isFolder() throws IOException;

    /** Returns the relative paths of the files in this folder, down to a depth, leaving out hidden ones. */
    List<String> list(int depth) throws IOException;

    InputStream open() throws IOException;

    /** Returns a text that is the same for every way of naming this file. */
    String identity();

    /** Says where this is, for someone who expected it to exist. */
    String whereabouts();
}
