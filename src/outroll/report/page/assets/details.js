// The parts for specialists, which are closed until asked for.

const topics = findAll("details.topic");
const openAll = find("#open-all");
const allAreOpen = () => topics.every((topic) => topic.open);

openAll.addEventListener("click", () => {
  const open = !allAreOpen();
  for (const topic of topics) topic.open = open;
});
for (const topic of topics) {
  topic.addEventListener("toggle", () => setText(openAll, allAreOpen() ? "Close all" : "Open all"));
}

// In a notebook's frame a plain link to "#money" would load the notebook's own address.
for (const link of findAll('a[href^="#"]')) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const section = find(link.getAttribute("href"));
    const topic = section.closest("details");
    if (topic) topic.open = true;
    else section.tabIndex = -1;
    const target = topic ? find("summary", topic) : section;
    target.focus({ preventScroll: true });
    target.scrollIntoView();
  });
}
