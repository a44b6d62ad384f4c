export const TILLER_PORT = '44134';
