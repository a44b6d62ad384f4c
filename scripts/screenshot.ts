// Takes the README's picture of the HTML report, from the demo's snapshot.
import { launch, openPage } from '../test/browser/page.ts';
import { cli, root } from '../test/support/cli.ts';

const { stdout } = await cli(['-f', `${root}/demo/shop.snapshot`, '-o', 'html']);
const browser = await launch();
const { page } = await openPage(browser, stdout, { viewport: { width: 1100, height: 1050 } });
await page.screenshot({ path: `${root}/docs/report.png` });
await browser.close();
