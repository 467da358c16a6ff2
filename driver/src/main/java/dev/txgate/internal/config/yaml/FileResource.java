package dev.txgate.internal.config.yaml;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A file or folder of the file system. */
public record FileResource(Path path) implements ConfigResource {
    @Override
    public ConfigResource resolve(String other) {
        return new FileResource(path.resolve(other).normalize());
    }

    @Override
    public ConfigResource folder() {
        return new FileResource(path.resolveSibling(""));
    }

    @Override
    public boolean exists() {
        // Where access is denied neither answer is known, and reading gives the better message.
        return !Files.notExists(path);
    }

    @Override
    public boolean isFolder() {
        return Files.isDirectory(path);
    }

    @Override
    public List<String> list(int depth) throws IOException {
        Listing listing = new Listing(path.toAbsolutePath());
        Files.walkFileTree(listing.root, Set.of(FileVisitOption.FOLLOW_LINKS), depth, listing);
        return listing.files;
    }

    @Override
    public InputStream open() throws IOException {
        // A pipe or a device could block for ever.
        if (!Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
            throw new IOException("not a regular file");
        }
        return Files.newInputStream(path);
    }

    @Override
    public String identity() {
        try {
            return path.toRealPath().toString();
        } catch (IOException unreadable) {
            return path.toAbsolutePath().toString();
        }
    }

    @Override
    public String whereabouts() {
        return path.toAbsolutePath().toString();
    }

    @Override
    public String toString() {
        return path.toString();
    }

    private static final class Listing extends SimpleFileVisitor<Path> {
        private final Path root;
        private final List<String> files = new ArrayList<>();
        private int entries;

        Listing(Path root) {
            this.root = root;
        }

        @Override
        public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) throws IOException {
            count();
            return isHidden(folder) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
            count();
            if (!attributes.isDirectory() && !isHidden(file)) {
                files.add(root.relativize(file)
                        .toString()
                        .replace(root.getFileSystem().getSeparator(), "/"));
            }
            return FileVisitResult.CONTINUE;
        }

        @Override
        public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
            if (failure instanceof FileSystemLoopException || isHidden(file)) {
                return FileVisitResult.CONTINUE;
            }
            throw failure;
        }

        private boolean isHidden(Path entry) {
            return !entry.equals(root) && String.valueOf(entry.getFileName()).startsWith(".");
        }

        private void count() throws IOException {
            if (++entries > ParserLimits.FOLDER_ENTRIES) {
                throw new IOException("the folder has more than " + ParserLimits.FOLDER_ENTRIES + " entries");
            }
        }
    }
}
