package Chart;

# Draws groups of times as bars, in SVG.

use v5.36;

use Exporter   qw(import);
use List::Util qw(max);

our @EXPORT_OK = qw(write_chart);

my ($COLUMNS, $PANEL_WIDTH, $PANEL_HEIGHT, $TOP) = (2, 400, 116, 44);
my ($LABEL_WIDTH, $LONGEST_BAR, $LINE) = (116, 200, 20);

sub text ($x, $y, $words, $style = q{}) { return qq{<text x="$x" y="$y"$style>$words</text>\n} }

# Each group has its own scale.
sub panel ($place, $own, $name, @bars) {
    my $x       = $place % $COLUMNS * $PANEL_WIDTH + $LABEL_WIDTH;
    my $y       = int($place / $COLUMNS) * $PANEL_HEIGHT + $TOP + $LINE / 2;
    my $slowest = max map { $_->[1] } @bars;
    my $svg     = text($x, $y, $name, ' font-weight="bold"');
    for my $bar (@bars) {
        my ($label, $seconds) = @$bar;
        my $length = sprintf '%.1f', $LONGEST_BAR * $seconds / $slowest;
        my $colour = $label eq $own ? '#1f6feb' : '#afb8c1';
        $y += $LINE;
        $svg .= text($x - 8, $y, $label, ' text-anchor="end"');
        $svg .= sprintf qq{<rect x="%d" y="%d" width="%s" height="14" fill="%s"/>\n}, $x, $y - 12, $length, $colour;
        $svg .= text($x + $length + 6, $y, sprintf('%#.3g ms', 1000 * $seconds) =~ s/[.][ ]/ /xr);
    }
    return $svg;
}

# A group is its name and then its bars, each a label and seconds. The bars labelled $own stand out.
sub write_chart ($path, $title, $own, @groups) {
    my $width  = $COLUMNS * $PANEL_WIDTH;
    my $height = $TOP + $PANEL_HEIGHT * int((@groups + $COLUMNS - 1) / $COLUMNS);
    my @parts  = (
        qq{<svg xmlns="http://www.w3.org/2000/svg" width="$width" height="$height" viewBox="0 0 $width $height"},
        qq{ font-family="sans-serif" font-size="13" fill="#24292f">\n<rect width="100%" height="100%" fill="white"/>\n},
        text($width / 2, $TOP / 2, $title, ' text-anchor="middle" font-size="15"'),
        (map { panel($_, $own, @{ $groups[$_] }) } keys @groups),
        "</svg>\n",
    );
    open my $file, '>', $path or die "cannot write $path: $!\n";
    print {$file} @parts;
    close $file or die "cannot write $path: $!\n";
    return;
}

1;
