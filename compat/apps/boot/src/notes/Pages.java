package notes;

import jakarta.validation.Valid;
import java.security.Principal;
import java.util.List;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseBody;

@Controller
class Pages {
  private final Notes notes;

  Pages(Notes notes) {
    this.notes = notes;
  }

  @GetMapping("/notes")
  String list(Model model, Principal user) {
    model.addAttribute("user", user.getName()).addAttribute("notes", notes.findAll());
    return "notes";
  }

  @PostMapping("/notes")
  String add(@Valid Note note) {
    notes.save(note);
    return "redirect:/notes";
  }

  @GetMapping("/search")
  @ResponseBody
  List<Note> search(String part) {
    return notes.findByTextContaining(part);
  }
}
