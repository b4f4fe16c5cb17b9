import java.util.ArrayList;
import org.mockito.Mockito;

/** Mocks a class, for which Mockito generates a subclass and makes an instance without a constructor. */
public class Mocking {
  public static void main(String[] args) {
    ArrayList<?> list = Mockito.mock(ArrayList.class);
    Mockito.doReturn("mocked").when(list).get(7);
    System.out.println(list.get(7) + " on " + System.getProperty("java.vm.name"));
    Mockito.verify(list).get(7);
  }
}
