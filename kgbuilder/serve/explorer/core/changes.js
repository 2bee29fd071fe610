// Tells the views what has happened to the graph.
//   corrected: the user changed it, so the present view is shown anew
//   jobs:      documents were sent, or a job moved on
//   ingested:  a job ended

export const changes = new EventTarget();

export const announce = (kind) => changes.dispatchEvent(new Event(kind));
