// Deploying a file that is dropped on the page, or chosen.
import {upload} from "./api.js";
import {byId, notify, setBanner} from "./page.js";

export function offerDeploying({isDeployed, onDeployed}) {
  const dialog = byId("deploy");
  const form = dialog.querySelector("form");
  const progress = dialog.querySelector("progress");
  const {name, cancel, confirm} = form.elements;
  let file;

  function explain() {
    byId("deploy-effect").textContent =
        isDeployed(name.value) ? "This replaces the app of that name." : "This is a new app.";
  }

  function offer(chosen) {
    if (!chosen || confirm.disabled) return;
    file = chosen;
    byId("deploy-file").textContent = file.name;
    name.value = file.name.replace(/\.[wj]ar$/i, "");
    explain();
    setBanner("deploy-failure", "");
    if (!dialog.open) dialog.showModal();
  }

  function setBusy(isBusy) {
    confirm.disabled = cancel.disabled = isBusy;
    progress.hidden = !isBusy;
  }

  form.onsubmit = async event => {
    event.preventDefault();
    setBusy(true);
    try {
      // Without a value the bar only shows that the app is starting.
      const app = await upload(name.value, file,
                               share => share < 1 ? progress.value = share : progress.removeAttribute("value"));
      dialog.close();
      notify(`${app.name} version ${app.version} is serving at ${app.path}`);
      onDeployed(app.name);
    } catch (error) {
      dialog.open ? setBanner("deploy-failure", error.message) : notify(error.message, true);
    }
    setBusy(false);
  };
  name.oninput = explain;
  cancel.onclick = () => dialog.close();

  byId("choose").onclick = () => byId("file").click();
  byId("file").onchange = ({target}) => {
    offer(target.files[0]);
    target.value = "";
  };
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, event => {
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") offer(event.dataTransfer.files[0]);
    });
  }
}
