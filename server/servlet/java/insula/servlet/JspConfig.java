package insula.servlet;

import jakarta.servlet.descriptor.JspConfigDescriptor;
import jakarta.servlet.descriptor.JspPropertyGroupDescriptor;
import jakarta.servlet.descriptor.TaglibDescriptor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The descriptor's jsp-config. */
public final class JspConfig implements JspConfigDescriptor {
  final List<TaglibDescriptor> taglibs = new ArrayList<>();
  final List<JspPropertyGroupDescriptor> groups = new ArrayList<>();

  JspConfig() {}

  boolean isEmpty() {
    return taglibs.isEmpty() && groups.isEmpty();
  }

  @Override
  public Collection<TaglibDescriptor> getTaglibs() {
    return new ArrayList<>(taglibs);
  }

  @Override
  public Collection<JspPropertyGroupDescriptor> getJspPropertyGroups() {
    return new ArrayList<>(groups);
  }

  public record Taglib(String getTaglibURI, String getTaglibLocation) implements TaglibDescriptor {}

  /** The names and the texts of a jsp-property-group's elements. */
  public record Group(List<String> names, List<String> texts) implements JspPropertyGroupDescriptor {
    private List<String> all(String name) {
      List<String> found = new ArrayList<>();
      for (int i = 0; i < names.size(); i++) {
        if (names.get(i).equals(name)) {
          found.add(texts.get(i));
        }
      }
      return found;
    }

    private String first(String name) {
      return names.contains(name) ? texts.get(names.indexOf(name)) : null;
    }

    @Override
    public Collection<String> getUrlPatterns() {
      return all("url-pattern");
    }

    @Override
    public Collection<String> getIncludePreludes() {
      return all("include-prelude");
    }

    @Override
    public Collection<String> getIncludeCodas() {
      return all("include-coda");
    }

    @Override
    public String getElIgnored() {
      return first("el-ignored");
    }

    @Override
    public String getErrorOnELNotFound() {
      return first("error-on-el-not-found");
    }

    @Override
    public String getPageEncoding() {
      return first("page-encoding");
    }

    @Override
    public String getScriptingInvalid() {
      return first("scripting-invalid");
    }

    @Override
    public String getIsXml() {
      return first("is-xml");
    }

    @Override
    public String getDeferredSyntaxAllowedAsLiteral() {
      return first("deferred-syntax-allowed-as-literal");
    }

    @Override
    public String getTrimDirectiveWhitespaces() {
      return first("trim-directive-whitespaces");
    }

    @Override
    public String getDefaultContentType() {
      return first("default-content-type");
    }

    @Override
    public String getBuffer() {
      return first("buffer");
    }

    @Override
    public String getErrorOnUndeclaredNamespace() {
      return first("error-on-undeclared-namespace");
    }
  }
}
