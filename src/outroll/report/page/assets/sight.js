// Work for a part of the page that is out of sight waits until the reader pauses or scrolls to it.

const PAUSE = 100;
const waiting = new Set();
let pauseTimer;

function catchUp() {
  for (const finish of waiting) finish();
}

/** Returns a function that asks for `work` to be done, now if the element is in sight. */
function whenInSight(element, work) {
  let isInSight = true;
  const finish = () => waiting.delete(finish) && work();
  const look = (entries) => {
    isInSight = entries.at(-1).isIntersecting;
    if (isInSight) finish();
  };
  new IntersectionObserver(look).observe(element);
  return () => {
    waiting.add(finish);
    if (isInSight) finish();
    clearTimeout(pauseTimer);
    pauseTimer = setTimeout(catchUp, PAUSE);
  };
}

addEventListener("beforeprint", catchUp);
