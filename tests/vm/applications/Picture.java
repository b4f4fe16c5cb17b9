import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.File;
import javax.imageio.ImageIO;

/** Draws with Java 2D, whose C code uses much of JNI, and reads the picture back from a file. */
public class Picture {
  public static void main(String[] args) throws Exception {
    BufferedImage image = new BufferedImage(200, 200, BufferedImage.TYPE_INT_RGB);
    var graphics = image.createGraphics();
    graphics.setColor(Color.RED);
    graphics.fillOval(20, 20, 160, 160);
    ImageIO.write(image, "jpg", new File("circle.jpg"));
    ImageIO.write(image, "png", new File("circle.png"));
    int centerRgb = ImageIO.read(new File("circle.png")).getRGB(100, 100) & 0xffffff;
    System.out.printf("%x on %s%n", centerRgb, System.getProperty("java.vm.name"));
  }
}
