package dev.txgate.internal.config.yaml;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * A resource or a folder of resources. A folder is the union of all that have its name on the class path.
 *
 * @param loaders asked in order, until one has the resource
 * @param name without a slash at either end; empty for the root
 */
public record ClassPathResource(List<ClassLoader> loaders, String name) implements ConfigResource {
    static final String PREFIX = "classpath:";

    /** The application's class path comes first, since txgate may sit in a server's shared libraries. */
    public static ClassPathResource root() {
        List<ClassLoader> loaders = new ArrayList<>();
        loaders.add(Thread.currentThread().getContextClassLoader());
        loaders.add(ClassPathResource.class.getClassLoader());
        loaders.removeAll(Collections.singleton(null));
        return new ClassPathResource(List.copyOf(loaders), "");
    }

    @Override
    public ConfigResource resolve(String path) throws IOException {
        Deque<String> segments = new ArrayDeque<>();
        for (String segment : (path.startsWith("/") ? path : name + "/" + path).split("/", -1)) {
            if (segment.equals("..")) {
                if (segments.pollLast() == null) {
                    throw new IOException("it leads out of the class path");
                }
            } else if (!segment.isEmpty() && !segment.equals(".")) {
                segments.add(segment);
            }
        }
        return new ClassPathResource(loaders, String.join("/", segments));
    }

    @Override
    public ConfigResource folder() {
        return new ClassPathResource(loaders, name.substring(0, Math.max(0, name.lastIndexOf('/'))));
    }

    @Override
    public boolean exists() {
        return name.isEmpty() || loaders.stream().anyMatch(loader -> loader.getResource(name) != null);
    }

    @Override
    public boolean isFolder() throws IOException {
        if (name.isEmpty()) {
            return true;
        }
        URL url = urls().get(0);
        if (url.getProtocol().equals("file")) {
            return onDisk(url).isFolder();
        }
        if (connect(url) instanceof JarURLConnection connection) {
            try (JarFile jar = connection.getJarFile()) {
                JarEntry entry = jar.getJarEntry(connection.getEntryName());
                return entry != null && entry.isDirectory();
            }
        }
        return false;
    }

    @Override
    public List<String> list(int depth) throws IOException {
        if (name.isEmpty()) {
            throw new IOException("the root of the class path cannot be listed, only a folder in it");
        }
        List<String> files = new ArrayList<>();
        for (URL url : urls()) {
            if (url.getProtocol().equals("file")) {
                files.addAll(onDisk(url).list(depth));
            } else if (connect(url) instanceof JarURLConnection connection) {
                files.addAll(list(connection, depth));
            } else {
                throw new IOException("a class path of " + url.getProtocol() + ": URLs cannot be listed");
            }
        }
        return files;
    }

    private static List<String> list(JarURLConnection connection, int depth) throws IOException {
        String folder = connection.getEntryName().replaceFirst("/?$", "/");
        try (JarFile jar = connection.getJarFile()) {
            return jar.stream()
                    .filter(entry -> !entry.isDirectory() && entry.getName().startsWith(folder))
                    .map(entry -> entry.getName().substring(folder.length()))
                    .filter(path -> !("/" + path).contains("/.") && path.split("/", -1).length <= depth)
                    .toList();
        }
    }

    @Override
    public InputStream open() throws IOException {
        return connect(urls().get(0)).getInputStream();
    }

    private List<URL> urls() throws IOException {
        for (ClassLoader loader : loaders) {
            List<URL> urls = Collections.list(loader.getResources(name));
            if (!urls.isEmpty()) {
                return urls;
            }
        }
        throw new FileNotFoundException("it is not on the class path");
    }

    /** A cached jar is shared, so closing it would break its other readers. */
    private static URLConnection connect(URL url) throws IOException {
        URLConnection connection = url.openConnection();
        connection.setUseCaches(false);
        return connection;
    }

    private static FileResource onDisk(URL url) throws IOException {
        try {
            return new FileResource(Path.of(url.toURI()));
        } catch (URISyntaxException | IllegalArgumentException malformed) {
            throw new IOException("its class path entry is not a valid file URL", malformed);
        }
    }

    @Override
    public String identity() {
        return toString();
    }

    @Override
    public String whereabouts() {
        return name + " on the class path";
    }

    @Override
    public String toString() {
        return PREFIX + name;
    }
}
