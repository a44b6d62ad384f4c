// What scenarios of several areas wait for.

export const webIsReady = (s) => s.ready('deploy/web');
export const hasCrashed = (s) => s.event('Back-off restarting');
export const isUnschedulable = (s) => s.event('FailedScheduling');

/** Whether a fix is safe depends on whether the pods that did fit serve yet. */
export const thirdIsUnschedulable = async (s) =>
  (await isUnschedulable(s)) && s.shows('deploy/web', '"readyReplicas":2');
