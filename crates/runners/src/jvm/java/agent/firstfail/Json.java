package firstfail;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** As much JSON as the protocol uses. What is read has no spaces, and only whole numbers. */
final class Json {
  private final String text;
  private int at;

  private Json(String text) {
    this.text = text;
  }

  /** An object, from names and values in turn. */
  static Map<String, Object> object(Object... parts) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int index = 0; index < parts.length; index += 2) {
      object.put((String) parts[index], parts[index + 1]);
    }
    return object;
  }

  static StringBuilder write(Object value, StringBuilder out) {
    if (value instanceof Map) {
      out.append('{');
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        write(entry.getValue(), write(entry.getKey(), out).append(':')).append(',');
      }
      return close(out, '}');
    } else if (value instanceof Iterable) {
      out.append('[');
      for (Object item : (Iterable<?>) value) {
        write(item, out).append(',');
      }
      return close(out, ']');
    } else if (value instanceof BitSet) {
      BitSet set = (BitSet) value;
      out.append('[');
      for (int number = set.nextSetBit(0); number >= 0; number = set.nextSetBit(number + 1)) {
        out.append(number).append(',');
      }
      return close(out, ']');
    } else if (value instanceof String) {
      out.append('"');
      for (char letter : ((String) value).toCharArray()) {
        if (letter < ' ' || letter == '"' || letter == '\\') {
          out.append("\\u").append(Integer.toHexString(0x10000 | letter), 1, 5);
        } else {
          out.append(letter);
        }
      }
      return out.append('"');
    }
    return out.append(value);
  }

  private static StringBuilder close(StringBuilder out, char bracket) {
    if (out.charAt(out.length() - 1) == ',') {
      out.setLength(out.length() - 1);
    }
    return out.append(bracket);
  }

  static Object read(String text) {
    return new Json(text).value();
  }

  private Object value() {
    if (take('"')) {
      return string();
    } else if (take('[')) {
      List<Object> items = new ArrayList<>();
      while (!take(']')) {
        take(',');
        items.add(value());
      }
      return items;
    } else if (take('{')) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      while (!take('}')) {
        take(',');
        Object name = value();
        take(':');
        entries.put(name, value());
      }
      return entries;
    }
    int start = at;
    while (at < text.length() && Character.isLetterOrDigit(text.charAt(at))) {
      at++;
    }
    String word = text.substring(start, at);
    if (Character.isDigit(word.charAt(0))) {
      return Integer.valueOf(word);
    }
    return "null".equals(word) ? null : Boolean.valueOf(word);
  }

  private String string() {
    StringBuilder out = new StringBuilder();
    while (!take('"')) {
      if (!take('\\')) {
        out.append(text.charAt(at++));
      } else if (take('u')) {
        out.append((char) Integer.parseInt(text.substring(at, at + 4), 16));
        at += 4;
      } else {
        out.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
      }
    }
    return out.toString();
  }

  private boolean take(char letter) {
    boolean isNext = text.charAt(at) == letter;
    at += isNext ? 1 : 0;
    return isNext;
  }
}
