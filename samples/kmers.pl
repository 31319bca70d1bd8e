#!/usr/bin/env perl
# Counts the k-mers of the sequences in a FASTA file, and prints the commonest. The arguments are the file, which may
# be compressed with gzip, and k. A k-mer with a letter other than A, C, G and T is left out.
use v5.36;
use IO::Uncompress::Gunzip qw($GunzipError);
use PerCUDA;

my $SHOWN = 5;

sub read_fasta ($path) {
    my $file = IO::Uncompress::Gunzip->new($path, MultiStream => 1) or die "cannot read $path: ", $GunzipError || $!, "\n";
    my $text = do { local $/ = undef; <$file> // q{} };
    die "cannot read $path: $GunzipError\n" if $file->error;
    $text =~ s/\A \xEF\xBB\xBF//x;

    my ($number, @sequences) = (0);
    for my $line (split /\r\n? | \n/x, $text) {
        $number++;
        next if $line =~ /\A \s* (?: ; | \z )/x;
        if ($line =~ /\A \s* >/x) {
            push @sequences, q{};
            next;
        }
        die "$path:$number: a FASTA file is ASCII or UTF-8, and starts with a line such as '>name'\n" if !@sequences;
        $line =~ s/\s+//agx;
        die "$path:$number: a sequence has only letters, '*' and '-'\n" if $line =~ /[^A-Za-z*-]/x;
        $sequences[-1] .= uc $line;
    }
    die "$path has no sequences\n" if !@sequences;
    return \@sequences;
}

# Gives how many different k-mers there are, and then the commonest, each with its count.
sub commonest :Kernel ($sequences, $k, $wanted) {
    my %count;
    for my $sequence (@$sequences) {
        for my $start (0 .. length($sequence) - $k) {
            my $kmer = substr $sequence, $start, $k;
            $count{$kmer}++ if ($kmer =~ tr/ACGT//) == $k;
        }
    }
    my @ranked = sort { $count{$b} <=> $count{$a} || $a cmp $b } keys %count;
    splice @ranked, $wanted if @ranked > $wanted;
    return (scalar keys %count, map { [ $_, $count{$_} ] } @ranked);
}

my ($path, $k) = (shift, shift // 6);
die "usage: kmers.pl FILE [K]\n" if !defined $path || $k !~ /\A [1-9] \d* \z/x;
my ($different, @top) = commonest(read_fasta($path), $k, $SHOWN);
say "$different different $k-mers";
say "@$_" for @top;
