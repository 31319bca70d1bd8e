# args: "The_quick_brown_fox"
use strict;
use PerCUDA;

my @table = map {
    my $c = $_;
    $c = $c & 1 ? 0xEDB88320 ^ ($c >> 1) : $c >> 1 for 1 .. 8;
    $c;
} 0 .. 255;

sub crc32 :Kernel {
    my ($input, $init) = @_;
    $init = 0 unless defined $init;
    my $crc = $init ^ 0xffffffff;
    foreach my $byte (map { ord } split //, $input) {
        $crc = ($crc >> 8) ^ $table[ ($crc ^ $byte) & 0xff ];
    }
    return ~$crc & 0xffffffff;
}
