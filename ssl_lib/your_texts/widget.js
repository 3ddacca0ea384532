// What cannot wait for the kernel. The listeners capture, so they run before a button's own.
if (!window.sslLibQuestions) {
  window.sslLibQuestions = true;
  const WIDGET = ".ssl-lib-questions";

  // Outside the box, each letter typed is one of JupyterLab's shortcuts, such as x to cut the cell.
  const focusTheBox = (event) => {
    event.target.closest(WIDGET)?.querySelector("input").focus({ preventScroll: true });
  };

  // The first press decides, since the next question may have moved the buttons by the second.
  let onButton = false;
  const onPress = (event) => {
    const repeated = event.detail > 1;
    if (!repeated) {
      onButton = event.target.closest(`${WIDGET} button`) !== null;
    }
    if (onButton && event.type === "mousedown") {
      event.preventDefault(); // or the focus would leave the box
    }
    if (onButton && repeated) {
      event.stopPropagation();
    } else if (onButton || (event.type === "click" && !String(getSelection()))) {
      focusTheBox(event);
    }
  };

  for (const type of ["mousedown", "click", "dblclick"]) {
    document.addEventListener(type, onPress, true);
  }
}
