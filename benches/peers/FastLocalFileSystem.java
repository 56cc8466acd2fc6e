import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** The local file system without checksum files, and without the forks of Hadoop's pure-Java build. */
public final class FastLocalFileSystem extends LocalFileSystem {
  public FastLocalFileSystem() {
    super(new Raw());
    setWriteChecksum(false);
    setVerifyChecksum(false);
  }

  /** Lacking its native library, which Maven does not have, Hadoop runs ls and chmod for each file. */
  public static final class Raw extends RawLocalFileSystem {
    private long blockSize;

    @Override
    public void initialize(URI uri, Configuration conf) throws IOException {
      super.initialize(uri, conf);
      blockSize = getDefaultBlockSize(new Path("/"));
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      BasicFileAttributes file;
      try {
        file = Files.readAttributes(pathToFile(path).toPath(), BasicFileAttributes.class);
      } catch (NoSuchFileException e) {
        throw new FileNotFoundException(path.toString());
      }
      if (file.isDirectory()) {
        // Job submission checks who owns its staging directory.
        return super.getFileStatus(path);
      }
      long modified = file.lastModifiedTime().toMillis();
      return new FileStatus(file.size(), false, 1, blockSize, modified, makeQualified(path));
    }

    /** In name order, as on HDFS. */
    @Override
    public FileStatus[] listStatus(Path dir) throws IOException {
      String[] names = pathToFile(dir).list();
      if (names == null) {
        return new FileStatus[] {getFileStatus(dir)};
      }
      Arrays.sort(names);
      FileStatus[] files = new FileStatus[names.length];
      for (int i = 0; i < names.length; i++) {
        files[i] = getFileStatus(new Path(dir, new Path(null, null, names[i])));
      }
      return files;
    }

    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
      var bits = PosixFilePermissions.fromString(permission.toString());
      Files.setPosixFilePermissions(pathToFile(path).toPath(), bits);
    }
  }
}
