package dev.txgate.internal.report;

import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** A file that is written beside its place and moved there when it is complete. Its errors name the file and the cause. */
public final class PendingFile implements Closeable {
    private final Path target;
    private final Path temporary;
    private final Writer writer;

    public PendingFile(Path target) throws IOException {
        this.target = target;
        // A move would replace a device or a pipe, where the user meant to write to it.
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            throw new IOException("cannot write " + target + ": it is a folder or a device; name a file");
        }
        temporary = target.resolveSibling(".txgate-" + UUID.randomUUID() + ".part");
        try {
            writer = new BufferedWriter(new OutputStreamWriter(
                    Files.newOutputStream(temporary, StandardOpenOption.CREATE_NEW), StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw failure(e);
        }
        temporary.toFile().deleteOnExit();
    }

    public Writer writer() {
        return writer;
    }

    public void complete() throws IOException {
        try {
            writer.close();
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    public IOException failure(IOException e) {
        return new IOException(
                "cannot write " + target + ": "
                        + (e instanceof NoSuchFileException ? "its folder does not exist" : reason(e)),
                e);
    }

    /** Returns the cause in words, where Java's message is only the path. */
    public static String reason(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "there is no such file or folder";
        }
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (e instanceof FileAlreadyExistsException) {
            return "a file is in the way";
        }
        return String.valueOf(e instanceof FileSystemException known ? known.getReason() : e.getMessage());
    }

    @Override
    public void close() throws IOException {
        try {
            writer.close();
        } finally {
            Files.deleteIfExists(temporary);
        }
    }
}
